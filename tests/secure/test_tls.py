"""TLS against a server that requires client certificates, and against servers it must not trust."""

import shutil
import socket
import ssl
import subprocess
import threading
from contextlib import suppress
from pathlib import Path

from authority import Identity
from stage import (
    AUTHORITY,
    CERTIFICATES,
    DENIED,
    DIRECTORY,
    KEY_PASSWORD,
    MISCONFIGURED,
    STRANGER,
    Case,
    digest,
    reserve_port,
    tls,
    tls_server,
)

ALICE = CERTIFICATES["alice"]
LOCKED = tls(ALICE.encrypted(KEY_PASSWORD))


class StandIn:
    """A TLS server that is no ZooKeeper, and keeps whatever it is told after the handshake."""

    def __init__(self, identity):
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.context.load_cert_chain(identity.certificate, identity.key)
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.heard = b""
        threading.Thread(target=self.serve, daemon=True).start()

    def serve(self):
        while True:
            plain, _ = self.listener.accept()
            with suppress(OSError), self.context.wrap_socket(plain, server_side=True) as secure:
                self.heard += secure.recv(100)


def sockets_of_family(pid):
    """Those of a process and its descendants."""
    found = set()
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            found.add(str(descriptor.readlink()))
    for child in subprocess.getoutput(f"pgrep --parent {pid}").split():
        found |= sockets_of_family(child)
    return found


def listening_addresses(pid):
    """The table is the whole machine's, and other programs come and go in it."""
    ours = sockets_of_family(pid)
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    return {row[1] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in ours}


class Working(Case):
    def test_client_certificate(self):
        self.assert_locks(tls_server().secure, tls())

    def test_encrypted_key(self):
        self.assert_locks(tls_server().secure, LOCKED | {"tls-key-password": KEY_PASSWORD})

    def test_digest_inside(self):
        self.assert_locks(tls_server().secure, tls() | digest())

    def test_many_clients_and_large_replies_leave_nothing_behind(self):
        self.exercise_library(tls_server().secure, tls())

    def test_one_untrusted_and_one_dead_server_among_three(self):
        untrusted = StandIn(STRANGER.issue("odd-one-out", "DNS:localhost"))
        servers = f"localhost:{untrusted.port},localhost:{reserve_port()},{tls_server().secure}"
        for _ in range(20):
            self.assert_locks(servers, tls())

    def test_a_hold_survives_a_restart_even_if_the_files_have_gone(self):
        copy = Identity(*(shutil.copy(file, DIRECTORY) for file in (ALICE.certificate, ALICE.key)))
        server = tls_server()
        with self.holding(server.secure, tls(copy), "--session-timeout", "1m"):
            shutil.move(copy.key, f"{copy.key}.moved")
            server.control("restart")
            self.assert_busy(server.secure, tls())
        self.zklock(server.secure, tls(), "-n", self.path, "true")

    def test_renewed_files_apply_to_the_next_connection(self):
        """The server comes up only after an untrusted certificate was replaced."""
        outdated = STRANGER.issue("outdated")
        server = tls_server()
        server.control("stop")
        with socket.create_server(("127.0.0.1", server.secure_port)) as doorbell:
            waiter = self.start(
                server.secure, tls(outdated), "--connect-timeout", "1h", self.path, "true"
            )
            doorbell.accept()[0].close()
        shutil.copy(ALICE.certificate, outdated.certificate)
        shutil.copy(ALICE.key, outdated.key)
        server.control("restart")
        self.finish(waiter)

    def test_the_local_port_serves_nobody_else(self):
        with self.holding(tls_server().secure, tls()) as holder:
            (entrance,) = listening_addresses(holder.pid)
            address, port = entrance.split(":")
            self.assertEqual(socket.ntohl(int(address, 16)), socket.INADDR_LOOPBACK)
            with socket.create_connection(("127.0.0.1", int(port, 16)), timeout=1) as caller:
                caller.sendall(b"ruok")
                self.assertRaises(TimeoutError, caller.recv, 4)


class Distrust(Case):
    def assert_told_nothing(self, identity, host, cause, environment=None):
        server = StandIn(identity)
        self.assert_fails(f"{host}:{server.port}", tls() | digest(), DENIED, cause, environment)
        self.assertEqual(server.heard, b"")

    def test_wrong_authority(self):
        cause = f"localhost at .*:{tls_server().secure_port}: .*not trusted: .*issuer"
        self.assert_fails(tls_server().secure, tls(authority=STRANGER), DENIED, cause)

    def test_wrong_host(self):
        address = f"127.0.0.1:{tls_server().secure_port}"
        self.assert_fails(address, tls(), DENIED, "IP address mismatch")

    def test_another_hosts_certificate(self):
        other = AUTHORITY.issue("other", "DNS:other.invalid")
        self.assert_told_nothing(other, "localhost", "hostname mismatch")

    def test_expired_certificate(self):
        expired = AUTHORITY.issue("expired", "DNS:localhost", days=-1)
        self.assert_told_nothing(expired, "localhost", "expired")

    def test_the_systems_authorities_do_not_count(self):
        public = STRANGER.issue("public", "DNS:localhost")
        system = {"SSL_CERT_FILE": str(STRANGER.certificate)}
        self.assert_told_nothing(public, "localhost", "not trusted", system)

    def test_a_trusted_server_is_told_something(self):
        """Otherwise the silence above would prove nothing."""
        server = StandIn(AUTHORITY.issue("numeric", "IP:127.0.0.1"))
        self.assert_out_of_reach(f"127.0.0.1:{server.port}", tls(), "closed the connection")
        self.assertNotEqual(server.heard, b"")

    def test_client_certificate_from_another_authority(self):
        foreign = tls(STRANGER.issue("carol"))
        self.assert_fails(tls_server().secure, foreign, DENIED, "refused the client certificate")

    def test_no_client_certificate(self):
        self.assert_fails(tls_server().secure, tls(None), DENIED, "refused the client certificate")


class Unreachable(Case):
    def test_a_plain_port_is_never_used_in_the_clear(self):
        self.assert_out_of_reach(tls_server().plain, tls(), "secureClientPort")

    def test_a_closed_port(self):
        self.assert_out_of_reach(f"127.0.0.1:{reserve_port()}", tls(), "refused")

    def test_a_handshake_that_gets_no_answer_holds_nothing_up(self):
        with socket.create_server(("127.0.0.1", 0)) as silent:
            self.assert_out_of_reach(f"127.0.0.1:{silent.getsockname()[1]}", tls(), "not answer")


class BadFiles(Case):
    def assert_refused(self, settings, cause):
        self.assert_fails(tls_server().secure, settings, MISCONFIGURED, cause)

    def test_missing_files(self):
        for name in ("tls-ca", "tls-certificate", "tls-key"):
            self.assert_refused(tls() | {name: "/nowhere.pem"}, "/nowhere.pem: No such file")

    def test_files_in_each_others_places(self):
        self.assert_refused(tls() | {"tls-ca": ALICE.key}, "CA file .*alice.key")
        self.assert_refused(tls(Identity(ALICE.key, ALICE.certificate)), "key .*alice.crt")

    def test_someone_elses_key(self):
        self.assert_refused(tls() | {"tls-key": CERTIFICATES["bob"].key}, "does not match")

    def test_certificate_without_key(self):
        self.assert_refused(tls(None) | {"tls-certificate": ALICE.certificate}, "key")

    def test_wrong_key_password(self):
        self.assert_refused(LOCKED | {"tls-key-password": "no s3cret"}, "password .* is wrong")

    def test_missing_key_password_is_not_asked_for(self):
        self.assert_refused(LOCKED, "password .* is missing")
