"""The limits and the peers' own faults that docs/peers.md warns of are real."""

import os
import re
import socket
import unittest
from dataclasses import replace

from case import Case, inspector
from checker import Violation
from driver import curator, go, kazoo, ours
from kazoo.version import __version__ as kazoo_version


def is_before(version, major, minor):
    return [int(part) for part in version.split(".")[:2]] < [major, minor]


def curator_version():
    """Debian installs each jar under a second name, with the version."""
    jars = os.path.dirname(os.environ["INTEROP_CLASSPATH"].split(":")[0])
    prefix = "curator-client-"
    return next(name for name in os.listdir(jars) if name.startswith(prefix))[len(prefix) :]


def watches():
    with socket.create_connection(inspector().hosts[0]) as server:
        server.sendall(b"wchp")
        return server.makefile().read()


class Limits(Case):
    def test_blind_peer_that_comes_while_we_hold_is_not_kept_out(self):
        self.holder(ours("mutex"))
        self.assertRaises(Violation, self.holder, kazoo("mutex"))

    def test_kazoo_s_plain_lock_ignores_readers(self):
        self.holder(ours("read", "kazoo"))
        self.assertRaises(Violation, self.holder, kazoo("mutex"))

    @unittest.skipUnless(is_before(kazoo_version, 2, 9), "mended in kazoo 2.9")
    def test_kazoo_s_reader_waits_for_a_later_writer(self):
        holder = self.holder(ours("write", "kazoo"))
        reader, writer = self.waiter(kazoo("read")), self.waiter(ours("write", "kazoo"))
        holder.release()
        self.assert_waiting(reader, writer)

    def test_curator_s_downgrade(self):
        holder, writer = self.holder(curator("write")), self.waiter(ours("write"))
        holder.downgrade()
        if is_before(curator_version(), 5, 5):
            self.assertRaises(Violation, writer.finish_acquire)
        else:
            self.assert_waiting(writer)
            self.drain(holder, writer)

    def test_curator_does_not_check_the_limit(self):
        self.holder(ours("semaphore", permits=1))
        self.assertRaises(Violation, self.holder, curator("semaphore", permits=2))

    def test_curator_s_weight_can_deadlock_with_ours(self):
        self.checker.permits = 2
        both = ours("semaphore", permits=2, weight=2)
        holder = self.holder(both)
        theirs, later = self.waiter(replace(both, peer="curator")), self.waiter(both)
        holder.release()
        self.assert_waiting(theirs, later)

    def test_kazoo_s_semaphore_counts_every_child(self):
        self.finish(self.holder(ours("semaphore", "kazoo")))
        inspector().create(f"{self.path}/settings")
        self.assertFalse(self.contender(kazoo("semaphore")).acquire(0))

    def test_latch_never_takes_over_after_a_change_of_data(self):
        leader = self.holder(ours("election", "curator-latch"))
        (node,) = self.nodes()
        successor = self.waiter(curator("latch"))
        self.wait_until(lambda: self.is_watched_by_another(node), "the latch has set its watch")
        inspector().set(node, b"__REVOKE__")
        leader.release()
        self.assert_waiting(successor)

    def is_watched_by_another(self, node):
        """The server lists each watched path, and below it each session that watches it."""
        sessions = re.search(rf"^{re.escape(node)}\n((?:\t.*\n)+)", watches(), re.MULTILINE)
        owner = hex(self.nodes()[node].ephemeralOwner)
        return sessions and set(sessions[1].split()) - {owner}

    def test_go_fails_on_a_child_that_is_no_contender(self):
        inspector().ensure_path(f"{self.path}/settings")
        self.finish(self.holder(ours("mutex")))
        self.finish(self.holder(curator("mutex")))
        self.assertIn("invalid syntax", self.refusal(self.contender(go("mutex")).acquire).text)
