"""SASL against servers that require it."""

from authority import REALM, Kerberos
from stage import (
    DENIED,
    DIRECTORY,
    MISCONFIGURED,
    Case,
    Server,
    digest,
    reserve_port,
    sasl,
    sasl_server,
    tls,
    tls_server,
)


class Password(Case):
    def test_plain(self):
        self.assert_locks(sasl_server().plain, sasl())

    def test_inside_tls(self):
        self.assert_locks(sasl_server().secure, sasl() | tls(None))

    def test_mechanism_in_lower_case(self):
        self.assert_locks(sasl_server().plain, sasl() | {"sasl": "digest-md5"})

    def test_many_clients_and_large_replies_leave_nothing_behind(self):
        self.exercise_library(sasl_server().plain, sasl())

    def test_a_hold_survives_a_restart(self):
        server = sasl_server()
        with self.holding(server.secure, sasl() | tls(None), "--session-timeout", "1m"):
            server.control("restart")
            self.assert_busy(server.plain, sasl())
        self.zklock(server.plain, sasl(), "-n", self.path, "true")

    def test_wrong_password(self):
        wrong = sasl(password="no s3cret")
        self.assert_fails(sasl_server().plain, wrong, DENIED, "SASL.*password")
        self.assert_fails(sasl_server().secure, wrong | tls(None), DENIED, "SASL.*password")

    def test_failed_logins_leak_nothing(self):
        """The leak that this guards against depends on a race."""
        for _ in range(20):
            self.assert_fails(sasl_server().plain, sasl(password="no s3cret"), DENIED, "SASL")

    def test_a_closed_port(self):
        self.assert_out_of_reach(f"127.0.0.1:{reserve_port()}", sasl(), "refused")

    def test_unknown_user(self):
        self.assert_fails(sasl_server().plain, sasl("carol", "s3cret"), DENIED, "SASL.*user")

    def test_client_without_sasl(self):
        self.assert_fails(sasl_server().plain, {}, DENIED, "requires.*SASL")
        self.assert_fails(sasl_server().plain, digest(), DENIED, "requires.*SASL")

    def test_server_without_sasl(self):
        self.assert_fails(tls_server().plain, sasl(), DENIED, "SASL.*server uses DIGEST-MD5")

    def test_a_mechanism_that_would_send_the_password(self):
        self.assert_fails(
            sasl_server().plain, sasl() | {"sasl": "PLAIN"}, MISCONFIGURED, "DIGEST-MD5"
        )

    def test_no_password(self):
        self.assert_fails(sasl_server().plain, {"sasl": "DIGEST-MD5"}, MISCONFIGURED, "password")

    def test_missing_plug_in(self):
        no_plug_ins = {"SASL_PATH": str(DIRECTORY)}
        self.assert_fails(
            sasl_server().plain, sasl(), MISCONFIGURED, "libsasl2-modules", no_plug_ins
        )


class Ticket(Case):
    settings = {"sasl": "GSSAPI"}

    @classmethod
    def setUpClass(cls):
        realm = Kerberos(DIRECTORY / "realm", reserve_port())
        cls.addClassCleanup(realm.stop)
        keytab = realm.keytab("zookeeper/localhost")
        login = (
            "com.sun.security.auth.module.Krb5LoginModule required useKeyTab=true storeKey=true"
            f' keyTab="{keytab}" principal="zookeeper/localhost@{REALM}"'
        )
        config = ["sessionRequireClientSASLAuth=true", "ssl.clientAuth=none"]
        cls.server = Server(
            "kerberos", login, config, [f"-Djava.security.krb5.conf={realm.configuration}"]
        )
        cls.by_name = cls.server.plain.replace("127.0.0.1", "localhost")

        # The GSSAPI plug-in of Cyrus SASL 2.1.28 leaks a credential at each login.
        cls.ticket = realm.ticket("alice") | {"ASAN_OPTIONS": "detect_leaks=0"}

    def test_plain(self):
        self.assert_locks(self.by_name, self.settings, self.ticket)

    def test_inside_tls(self):
        self.assert_locks(self.server.secure, self.settings | tls(None), self.ticket)

    def test_no_ticket(self):
        nobody = {"KRB5CCNAME": "/nowhere"}
        self.assert_fails(self.by_name, self.settings, DENIED, "No Kerberos credentials", nobody)

    def test_a_host_without_a_principal(self):
        self.assert_fails(self.server.plain, self.settings, DENIED, "not found", self.ticket)

    def test_server_without_sasl(self):
        by_name = tls_server().plain.replace("127.0.0.1", "localhost")
        self.assert_fails(by_name, self.settings, DENIED, "SASL", self.ticket)
