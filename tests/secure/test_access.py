"""What other identities can do to a hold, and where secrets end up."""

from contextlib import suppress
from pathlib import Path

from kazoo.client import KazooClient
from kazoo.exceptions import NoAuthError
from kazoo.security import OPEN_ACL_UNSAFE
from stage import (
    CERTIFICATES,
    DENIED,
    KEY_PASSWORD,
    PASSWORDS,
    Case,
    digest,
    sasl,
    sasl_server,
    tls,
    tls_server,
)

# A reader gets far enough to try each write, and so shows that it is the write that is refused.
READABLE = {"acl": ["auth::cdrwa", "world:anyone:r"]}


class OtherIdentity(Case):
    def assert_closed(self, servers, alice, bob):
        top = self.path
        for acl, reading in (({}, DENIED), (READABLE, 0)):
            self.path = f"{top}-{reading}/lock"
            with self.holding(servers, alice | acl) as holder:
                self.assert_busy(servers, alice)
                self.zklock(servers, bob, "status", self.path, status=reading)
                for arguments in (
                    ["-n", self.path, "true"],
                    ["-n", "--shared", self.path, "true"],
                    ["-n", f"{self.path}-sibling", "true"],
                    ["break", self.path],
                    ["break", "--token", holder.token, "--force", self.path],
                ):
                    self.zklock(servers, bob, *arguments, status=DENIED)

    def test_digest(self):
        self.assert_closed(tls_server().plain, digest("alice"), digest("bob"))

    def test_digest_with_the_wrong_password(self):
        self.assert_closed(tls_server().plain, digest("alice"), digest("alice", "a guess"))

    def test_certificate(self):
        self.assert_closed(tls_server().secure, tls(), tls(CERTIFICATES["bob"]))

    def test_sasl(self):
        self.assert_closed(sasl_server().plain, sasl("alice"), sasl("bob"))

    def test_another_library_can_write_nothing(self):
        bob = KazooClient(tls_server().plain, auth_data=[("digest", f"bob:{PASSWORDS['bob']}")])
        bob.start(timeout=60)
        self.addCleanup(bob.stop)
        with self.holding(tls_server().secure, tls() | READABLE):
            (name,) = bob.get_children(self.path)
            node = f"{self.path}/{name}"
            self.assertRaises(NoAuthError, bob.create, node[:-1] + "9")
            self.assertRaises(NoAuthError, bob.delete, node)
            for target in (node, self.path):
                self.assertRaises(NoAuthError, bob.set, target, b"held=1\n")
                self.assertRaises(NoAuthError, bob.set_acls, target, OPEN_ACL_UNSAFE)

    def test_an_acl_can_admit_a_second_identity(self):
        both = {"acl": ["sasl:alice:cdrw", "sasl:bob:cdrw"]}
        with self.holding(sasl_server().plain, sasl("alice") | both):
            self.assert_busy(sasl_server().plain, sasl("bob") | both)
        self.assert_locks(sasl_server().plain, sasl("bob") | both)


class Secrets(Case):
    """Every password has "s3cret" in it."""

    key = tls(CERTIFICATES["alice"].encrypted(KEY_PASSWORD)) | {"tls-key-password": KEY_PASSWORD}

    def each_login(self):
        return (tls_server(), self.key | digest()), (sasl_server(), self.key | sasl())

    def test_in_no_log(self):
        for server, settings in self.each_login():
            log = self.exercise_library(server.secure, settings)
            self.assertIn("localhost", log)
            self.assertNotIn("s3cret", log)

    def test_in_no_node_argument_or_environment(self):
        for server, settings in self.each_login():
            with self.holding(server.secure, settings, "--label", "a landmark"):
                places = [
                    *Path("/proc").glob("[0-9]*/cmdline"),
                    *Path("/proc").glob("[0-9]*/environ"),
                ]
                places += [file for file in server.directory.rglob("*") if file.is_file()]
                found = {b"s3cret": [], b"label=a landmark": [], b"ZKLOCK_TOKEN=": []}
                for place in places:
                    with suppress(OSError):
                        content = place.read_bytes()
                        for text in found:
                            found[text] += [place] * (text in content)
            self.assertEqual(found.pop(b"s3cret"), [])
            self.assertTrue(all(found.values()), "the search missed the node or the command")

    def test_the_command_gets_no_output_or_socket_of_ours(self):
        for server, settings in self.each_login():
            output = self.zklock(
                server.secure, settings, "--verbose", "-o", self.path, "ls", "-l", "/proc/self/fd/"
            )
            self.assertIn("pipe:", output)
            self.assertNotRegex(output, "s3cret|socket:|/tmp/")
