"""The checks that the other tests rest on can fail."""

import unittest
from concurrent.futures import ThreadPoolExecutor

from case import Case
from checker import Checker, Counter, Violation
from driver import curator, kazoo


class Rules(unittest.TestCase):
    def test_one_permit_too_many(self):
        checker = Checker(permits=3)
        checker.enter("first", weight=2)
        checker.enter("second")
        self.assertRaises(Violation, checker.enter, "third")

    def test_reader_beside_a_writer(self):
        checker = Checker()
        checker.enter("writer")
        self.assertRaises(Violation, checker.enter, "reader", shared=True)

    def test_writer_beside_a_downgraded_writer(self):
        checker = Checker()
        checker.enter("first")
        checker.downgrade("first")
        checker.enter("reader", shared=True)
        checker.leave("reader")
        self.assertRaises(Violation, checker.enter, "second")

    def test_token_that_does_not_rise(self):
        checker = Checker()
        checker.enter("first", token=7)
        checker.leave("first")
        self.assertRaises(Violation, checker.enter, "second", token=7)

    def test_counter_loses_overlapping_increments(self):
        counter = Counter()
        with ThreadPoolExecutor(8) as pool:
            pool.map(counter.increment, [0.05] * 32)
        self.assertLess(counter.value, 32)


class LocksThatCannotSeeEachOther(Case):
    """Curator's mutex and kazoo's lock on one path really do make two holders."""

    def test_second_holder_is_caught(self):
        self.holder(curator("mutex"))
        self.assertRaises(Violation, self.holder, kazoo("mutex"))

    def test_waiter_that_is_let_in_is_caught(self):
        self.holder(curator("mutex"))
        intruder = self.contender(kazoo("mutex"))
        intruder.begin_acquire()
        self.wait_until(lambda: not intruder.replies.empty(), "kazoo has the lock")
        self.assertRaisesRegex(AssertionError, "should wait", self.assert_waiting, intruder)

    def test_contention_is_caught(self):
        kinds = [curator("mutex"), kazoo("mutex")] * 3
        self.assertRaises(Violation, self.contend, *kinds)
