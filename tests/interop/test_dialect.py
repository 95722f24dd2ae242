"""A peer that cannot see our nodes makes the acquire fail, with the dialect to set."""

import re
from dataclasses import replace

from case import EDIALECT, Case
from driver import curator, go, kazoo, ours

# The peer's recipe, and the one dialect in which it sees us.
LOCKS = [
    (curator("mutex"), "curator"),
    (curator("selector"), "curator"),
    (go("mutex"), "curator"),
    (curator("write"), "curator-rw"),
    (curator("read"), "curator-rw"),
    (curator("latch"), "curator-latch"),
    (kazoo("mutex"), "kazoo"),
    (kazoo("read"), "kazoo"),
]
DIALECTS = sorted({dialect for _, dialect in LOCKS})


class Refusal(Case):
    def assert_names(self, call, dialect):
        refusal = self.refusal(call)
        self.assertEqual(refusal.code, EDIALECT, refusal.text)
        self.assertIn(dialect, re.findall(r"[\w-]+", refusal.text.replace(self.path, "")))

    def test_every_lock_in_every_wrong_dialect(self):
        for theirs, right in LOCKS:
            holder = self.holder(theirs)
            for wrong in (dialect for dialect in DIALECTS if dialect != right):
                with self.subTest(theirs=theirs, dialect=wrong):
                    self.assert_names(self.contender(ours("mutex", wrong)).acquire, right)
            self.assertFalse(self.contender(ours("mutex", right)).acquire(0))
            self.finish(holder)

    def test_every_recipe_refuses(self):
        holder = self.holder(kazoo("read"))
        for recipe in ("read", "write", "election"):
            with self.subTest(recipe=recipe):
                self.assert_names(self.contender(ours(recipe)).acquire, "kazoo")
        self.finish(holder)

    def test_try_is_refused_and_not_busy(self):
        holder = self.holder(kazoo("mutex"))
        self.assert_names(lambda: self.contender(ours("mutex")).acquire(0), "kazoo")
        self.finish(holder)

    def test_peer_that_comes_while_we_wait(self):
        """Its number is above ours, yet it believes that it holds the lock."""
        holder, waiter = self.holder(curator("mutex")), self.waiter(ours("mutex"))
        blind = self.contender(kazoo("mutex"))
        blind.call("acquire", 0)
        holder.release()
        self.assert_names(waiter.finish_acquire, "kazoo")
        self.finish(blind)

    def test_our_clients_respect_each_other_in_any_dialects(self):
        kinds = [ours("mutex", dialect, session=n % 2) for n, dialect in enumerate(DIALECTS)]
        self.contend(*kinds)

    def test_semaphore_beside_kazoo_s(self):
        self.check_semaphore(kazoo("semaphore", permits=3), "", "kazoo")

    def test_semaphore_beside_curator_s(self):
        self.check_semaphore(curator("semaphore", permits=3), "kazoo", "curator")

    def check_semaphore(self, theirs, wrong, right):
        self.checker.permits = theirs.permits
        holder = self.holder(theirs)
        semaphore = ours("semaphore", wrong, theirs.permits)
        self.assert_names(self.contender(semaphore).acquire, right)
        self.finish(holder, self.holder(replace(semaphore, dialect=right)))
