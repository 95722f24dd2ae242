"""Semaphores, in Curator's layout and in kazoo's."""

from dataclasses import replace

from case import EPERMITS, Case, inspector
from driver import curator, kazoo, ours
from test_mutex import Exclusion


class Layout:
    def setUp(self):
        super().setUp()
        self.ours = ours("semaphore", self.dialect, self.permits)
        self.theirs = self.peer("semaphore", permits=self.permits)
        self.elsewhere = replace(self.ours, session=1)


class OnePermit(Layout):
    """With one permit, any lease that is made out of turn is a deadlock or a second holder."""

    permits = 1

    def test_turns_follow_the_queue(self):
        kinds = [self.ours, self.theirs, self.elsewhere, self.theirs, self.ours]
        self.drain(self.holder(self.theirs), *map(self.waiter, kinds))

    def test_shared_counter(self):
        self.contend(self.ours, self.ours, self.elsewhere, self.theirs, self.theirs)

    def test_waiters_that_give_up_leave_no_lease_behind(self):
        impatient = [self.elsewhere]
        self.contend(self.theirs, self.elsewhere, impatient=impatient)

    def test_race_for_a_new_path(self):
        """Parents are missing here, so the first creates fail and are sent again."""
        for attempt in range(15):
            self.path = f"{self.root}/new-{attempt}"
            racers = [self.contender(kind) for kind in (self.theirs, self.ours, self.elsewhere)]
            for racer in racers[attempt % 3 :] + racers[: attempt % 3]:
                racer.begin_acquire()
            self.drain_in_any_order(*racers)


class ThreePermits(Layout):
    permits = 3

    def test_any_of_their_releases_admits_us(self):
        self.check_any_release_admits(self.theirs, self.ours)

    def test_any_of_our_releases_admits_them(self):
        self.check_any_release_admits(self.ours, self.theirs)

    def check_any_release_admits(self, holding, waiting):
        holders = [self.holder(holding) for _ in range(self.permits)]
        self.assertFalse(self.contender(waiting).acquire(0))
        waiters = [self.waiter(waiting) for _ in range(self.permits)]
        for turn, leaving in enumerate([1, 0, 2]):
            self.hand_over(holders[leaving], waiters[turn])
            self.assert_waiting(*waiters[turn + 1 :])
        self.finish(*waiters)

    def test_they_count_our_weight(self):
        heavy = self.holder(replace(self.ours, weight=2))
        light = self.holder(self.theirs)
        waiters = [self.waiter(self.theirs), self.waiter(self.theirs)]
        self.hand_over(heavy, *waiters)
        self.finish(light, *waiters)

    def test_our_weight_waits_for_all_its_permits_and_is_not_passed(self):
        first, second = self.holder(self.theirs), self.holder(self.theirs)
        heavy = self.waiter(replace(self.ours, weight=3))
        light = self.waiter(self.theirs)
        first.release()
        self.assert_waiting(heavy, light)
        self.drain(second, heavy, light)

    def test_our_weight_that_times_out_gives_every_permit_back(self):
        holder = self.holder(self.theirs)
        self.assertFalse(self.contender(replace(self.ours, weight=3)).acquire(100))
        self.finish(holder, self.holder(self.theirs), self.holder(self.theirs))

    def test_contention_with_weights(self):
        heavy = replace(self.elsewhere, weight=2)
        self.contend(self.ours, self.ours, heavy, self.theirs, self.theirs, self.theirs)

    def test_our_clients_that_disagree_get_an_error(self):
        holders = [self.holder(self.ours), self.holder(self.theirs)]
        greedy = self.contender(replace(self.elsewhere, permits=5))
        self.assertEqual(self.refusal(greedy.acquire).code, EPERMITS)
        self.finish(*holders, self.holder(self.theirs))

    def test_each_lists_the_other(self):
        holders = [self.holder(kind) for kind in (self.theirs, self.ours, self.theirs)]
        waiter = self.waiter(self.ours)
        entries = holders[1].entries()
        self.assertEqual(
            [(entry.role, entry.id) for entry in entries],
            [*(("holder", holder.name) for holder in holders), ("waiter", waiter.name)],
        )
        self.assertEqual(entries[1].permits, "3")
        self.assertIn(f"label={holders[1].name}", " ".join(holders[0].call("list")))
        self.hand_over(holders[0], waiter)
        self.finish(*holders[1:], waiter)


class CuratorOnePermit(OnePermit, Case):
    dialect = ""
    peer = staticmethod(curator)

    def queue_them_behind_our_lease(self):
        """After a short wait, our client leaves the mutex as soon as its lease is made."""
        self.finish(self.holder(self.ours))
        holder, waiter = self.holder(self.theirs), self.waiter(self.ours)
        self.wait_until(lambda: len(self.leases()) == 2, "our lease is made")
        return holder, waiter, self.waiter(self.theirs)

    def leases(self):
        leases = [node for node in self.nodes() if "/leases/" in node]
        return sorted(leases, key=lambda lease: lease[-10:])

    def test_their_lease_waits_behind_ours(self):
        self.drain(*self.queue_them_behind_our_lease())

    def test_our_waiter_whose_lease_is_deleted_goes_through_the_mutex_again(self):
        """A new lease behind Curator's would keep its count above the limit for good."""
        holder, waiter, later = self.queue_them_behind_our_lease()
        inspector().delete(self.leases()[1])
        self.assert_waiting(waiter, later)
        holder.release()
        self.drain_in_any_order(waiter, later)


class CuratorThreePermits(ThreePermits, Case):
    dialect = ""
    peer = staticmethod(curator)

    def test_we_count_their_weight(self):
        heavy = self.holder(replace(self.theirs, weight=2))
        light = self.holder(self.ours)
        waiter = self.waiter(replace(self.ours, weight=2))
        self.hand_over(heavy, waiter)
        self.finish(light, waiter)

    def test_contention_with_weights_on_both_sides(self):
        self.contend(
            self.ours,
            replace(self.elsewhere, weight=2),
            replace(self.theirs, weight=2),
            self.theirs,
        )

    def test_their_waiter_is_listed_once(self):
        """It has a lease and a node in the mutex."""
        holder = self.holder(replace(self.ours, weight=3))
        waiter = self.waiter(self.theirs)
        self.wait_until(lambda: len(self.nodes()) == 5, "their lease is made")
        waiting = [entry.id for entry in holder.entries() if entry.role == "waiter"]
        self.assertEqual(waiting, [waiter.name])
        self.drain(holder, waiter)


class CuratorSemaphoreMutex(Exclusion, Case):
    ours = ours("semaphore")
    theirs = curator("semaphore-mutex")


class KazooOnePermit(OnePermit, Case):
    dialect = "kazoo"
    peer = staticmethod(kazoo)


class KazooThreePermits(ThreePermits, Case):
    dialect = "kazoo"
    peer = staticmethod(kazoo)

    def test_we_refuse_a_limit_other_than_theirs(self):
        holder = self.holder(self.theirs)
        greedy = self.contender(replace(self.ours, permits=4))
        self.assertEqual(self.refusal(greedy.acquire).code, EPERMITS)
        self.finish(holder)

    def test_they_refuse_a_limit_other_than_ours(self):
        self.finish(self.holder(self.ours))
        greedy = self.contender(replace(self.theirs, permits=4))
        self.assertIn("Inconsistent max leases: 3", self.refusal(greedy.acquire).text)

    def test_holder_whose_name_ends_like_a_sequence_number(self):
        """One in 110 of kazoo's random names does."""
        holders = [self.holder(self.theirs), self.holder(self.theirs)]
        node = inspector().create(f"{self.path}/{'ab' * 11}9999999999", b"odd", ephemeral=True)
        waiter = self.waiter(self.ours)
        self.assertIn(("holder", "odd"), [(entry.role, entry.id) for entry in waiter.entries()])
        inspector().delete(node)
        self.assertTrue(waiter.finish_acquire())
        self.finish(*holders, waiter)
