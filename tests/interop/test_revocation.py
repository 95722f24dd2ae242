"""Asking a holder to let go, with Curator's message."""

from case import Case
from driver import curator, kazoo, ours


class Revocation(Case):
    def check_is_asked(self, holder, asker):
        asker.call("revoke")
        self.assertEqual(holder.next_event(), "revoked")
        self.assertFalse(asker.acquire(0), "a request is not a release")
        self.finish(holder)

    def test_curator_asks_us(self):
        self.check_is_asked(self.holder(ours("mutex")), self.contender(curator("mutex")))

    def test_curator_asks_our_reader(self):
        reader = self.holder(ours("read"))
        self.contender(curator("read")).call("revoke")
        self.assertEqual(reader.next_event(), "revoked")
        self.finish(reader)

    def test_we_ask_curator(self):
        self.check_is_asked(self.holder(curator("revocable")), self.contender(ours("mutex")))

    def test_request_to_our_waiter_arrives_once_it_holds(self):
        """The waiter has a successor, so it would mark its node over the request."""
        holder = self.holder(curator("mutex"))
        asked, last = self.waiter(ours("mutex")), self.waiter(curator("mutex"))
        holder.call("revoke")
        self.assert_waiting(asked, last)
        self.hand_over(holder, asked)
        self.assertEqual(asked.next_event(), "revoked")
        self.assert_waiting(last)
        self.assertEqual(asked.entries()[0].revoked, "1")
        self.drain(asked, last)

    def test_our_waiter_takes_no_request_for_a_mark(self):
        """If it did, it would take the lock when the waiter ahead of it gives up."""
        holder = self.holder(curator("mutex"))
        quitter = self.contender(curator("mutex"))
        quitter.begin_acquire(1000)
        self.wait_until(lambda: len(self.nodes()) == 2 or quitter.replies.qsize(), "it has queued")
        waiter = self.waiter(ours("mutex"))
        holder.call("revoke")
        self.assertFalse(quitter.finish_acquire())
        self.assert_waiting(waiter)
        self.drain(holder, waiter)

    def test_kazoo_holds_on_and_its_successor_still_follows(self):
        holder, waiter = self.holder(kazoo("mutex")), self.waiter(kazoo("mutex"))
        asker = self.contender(ours("mutex", "kazoo"))
        asker.call("revoke")
        self.assertEqual([entry.revoked for entry in asker.entries()], ["1", "0"])
        self.assert_waiting(waiter)
        self.drain(holder, waiter)

    def test_we_refuse_to_touch_a_latch(self):
        """A change of data would use up the watch of the next LeaderLatch for good."""
        asker = self.contender(ours("election", "curator-latch"))
        for kind in (curator("latch"), asker.kind):
            leader, successor = self.holder(kind), self.waiter(curator("latch"))
            self.assertIn("latch", self.refusal(lambda: asker.call("revoke")).text.lower())
            self.drain(leader, successor)
