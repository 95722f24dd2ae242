"""Elections: both of Curator's, and kazoo's."""

import time

from case import Case
from driver import curator, kazoo, ours
from test_mutex import Contention, Exclusion


class Election(Exclusion, Contention):
    def test_all_agree_on_the_leader_and_the_candidates(self):
        queue = [self.holder(self.ours), self.waiter(self.theirs), self.waiter(self.ours)]
        our_view, their_view = self.contender(self.ours), self.contender(self.theirs)
        # A contended leader marks its node a little later, which must not change its id.
        time.sleep(0.3)
        while True:
            names = [candidate.name for candidate in queue]
            self.assertEqual(their_view.call("list"), names)
            self.assertEqual([entry.id for entry in our_view.entries()], names)
            self.assertEqual(their_view.call("leader"), names[:1])
            self.assertEqual(our_view.call("leader"), names[:1])
            if len(queue) == 1:
                break
            self.hand_over(queue.pop(0), queue[0])
        self.finish(*queue)

    def test_our_observer_follows_their_leaders(self):
        observer = self.contender(self.ours)
        observer.call("observe")
        self.assertEqual(observer.next_event(), "leader nobody")
        first = self.holder(self.theirs)
        self.assertEqual(observer.next_event(), f"leader {first.name}")
        second = self.waiter(self.theirs)
        self.hand_over(first, second)
        self.assertEqual(observer.next_event(), f"leader {second.name}")
        self.finish(second)
        self.assertEqual(observer.next_event(), "leader nobody")


class CuratorSelector(Election, Case):
    ours = ours("election")
    theirs = curator("selector")


class CuratorLatch(Election, Case):
    ours = ours("election", "curator-latch")
    theirs = curator("latch")


class KazooElection(Election, Case):
    ours = ours("election", "kazoo")
    theirs = kazoo("election")
