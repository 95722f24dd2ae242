"""Exclusive locks: a class for each peer's recipe that shares a path with ours."""

from dataclasses import replace

from case import Case
from driver import curator, go, kazoo, ours


class Exclusion:
    def test_we_wait_for_them(self):
        holder = self.holder(self.theirs)
        self.assertFalse(self.contender(self.ours).acquire(0))
        self.drain(holder, self.waiter(self.ours))

    def test_they_wait_for_us(self):
        self.drain(self.holder(self.ours), self.waiter(self.theirs))

    def test_handover_inside_our_session_does_not_pass_them(self):
        self.drain(self.holder(self.ours), self.waiter(self.theirs), self.waiter(self.ours))


class Contention:
    def test_shared_counter(self):
        elsewhere = replace(self.ours, session=1)
        self.contend(self.ours, self.ours, elsewhere, self.theirs, self.theirs)


class Listing:
    def test_each_lists_the_other(self):
        queue = [self.holder(self.theirs), self.waiter(self.ours), self.waiter(self.theirs)]
        names = [contender.name for contender in queue]

        entries = queue[1].entries()
        self.assertEqual([entry.id for entry in entries], names)
        self.assertEqual([entry.role for entry in entries], ["holder", "waiter", "waiter"])
        self.assertEqual({entry.mode for entry in entries}, {"exclusive"})

        first, second, third = queue[0].call("list")
        self.assertEqual([first, third], [names[0], names[2]])
        self.assertIn(f"label={names[1]}", second)
        self.drain(*queue)


class Timeouts:
    def test_their_try_fails_while_we_hold(self):
        holder = self.holder(self.ours)
        self.assertFalse(self.contender(self.theirs).acquire(0))
        self.finish(holder)

    def test_waiters_that_give_up_let_nobody_in(self):
        impatient = [replace(self.ours, session=1), self.theirs]
        self.contend(self.ours, *impatient, impatient=impatient)


class CuratorMutex(Exclusion, Contention, Listing, Timeouts, Case):
    ours = ours("mutex")
    theirs = curator("mutex")


class CuratorWriteLock(Exclusion, Listing, Case):
    ours = ours("mutex", "curator-rw")
    theirs = curator("write")


class KazooLock(Exclusion, Contention, Listing, Timeouts, Case):
    ours = ours("mutex", "kazoo")
    theirs = kazoo("mutex")


class ZooKeeperLock(Exclusion, Case):
    ours = ours("mutex")
    theirs = curator("zookeeper-lock")


class GoLock(Exclusion, Case):
    ours = ours("mutex")
    theirs = go("mutex")

    def test_we_list_them(self):
        queue = [self.holder(self.theirs), self.waiter(self.ours)]
        listed = [(entry.role, entry.id) for entry in queue[1].entries()]
        self.assertEqual(listed, [("holder", ""), ("waiter", queue[1].name)])
        self.drain(*queue)

    def test_shared_counter_with_curator_too(self):
        elsewhere = replace(self.ours, session=1)
        self.contend(self.ours, self.ours, elsewhere, self.theirs, self.theirs, curator("mutex"))
