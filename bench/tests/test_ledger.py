"""The checks and the arithmetic, on ledgers whose answers are known."""

import unittest

from harness import ledger
from harness.ledger import BenchError, Entry, Ledger
from harness.workloads import Job

MS = 1_000_000
SEMAPHORE = Job(recipe="semaphore", permits=2)


def hold(granted_ms: int, released_ms: int, token: int, key: int = 0, shared: int = 0) -> Entry:
    return Entry(granted_ms * MS, released_ms * MS, (granted_ms - 1) * MS, key, shared, token)


def ledger_of(*entries: Entry, **totals: int) -> Ledger:
    return Ledger(sorted(entries), {"start_ns": 0} | totals)


class Checks(unittest.TestCase):
    def accepts(self, job: Job, *entries: Entry) -> None:
        ledger.check(ledger_of(*entries), job, has_tokens=True)

    def refuses(self, complaint: str, job: Job, *entries: Entry) -> None:
        with self.assertRaisesRegex(BenchError, complaint):
            self.accepts(job, *entries)

    def test_holds_may_touch_but_not_overlap(self) -> None:
        self.accepts(Job(), hold(0, 2, 1), hold(2, 4, 2))
        self.refuses("exclusion", Job(), hold(0, 3, 1), hold(2, 4, 2))

    def test_keys_are_independent(self) -> None:
        self.accepts(Job(), hold(0, 3, 2), hold(2, 4, 1, key=1))

    def test_only_readers_share(self) -> None:
        long_read, short_read = hold(0, 9, 2, shared=1), hold(1, 2, 1, shared=1)
        self.accepts(Job(), long_read, short_read)
        self.refuses("exclusion", Job(), long_read, short_read, hold(3, 4, 3))
        self.refuses("exclusion", Job(), hold(0, 9, 1), hold(1, 2, 2, shared=1))

    def test_a_semaphore_admits_its_permits(self) -> None:
        self.accepts(SEMAPHORE, hold(0, 9, 2), hold(1, 3, 1), hold(3, 5, 3))
        self.refuses("exclusion", SEMAPHORE, hold(0, 9, 1), hold(1, 4, 2), hold(3, 5, 3))

    def test_tokens_rise(self) -> None:
        self.refuses("tokens", Job(), hold(0, 1, 0))
        self.refuses("tokens", Job(), hold(0, 1, 5), hold(2, 3, 5))
        self.refuses("tokens", Job(), hold(0, 1, 5, shared=1), hold(2, 3, 4))
        self.refuses("tokens", Job(), hold(0, 1, 5), hold(2, 3, 4, shared=1))
        self.refuses("tokens", SEMAPHORE, hold(0, 1, 5), hold(2, 3, 5))

    def test_every_worker_takes_part(self) -> None:
        self.refuses("never got", Job(threads=2), hold(0, 1, 1))

    def test_a_ledger_without_its_end_is_a_failure(self) -> None:
        with self.assertRaises(BenchError):
            ledger.read(["1 2 0 0 0 1\n"])


class Arithmetic(unittest.TestCase):
    # A hold of 7 ms every 10 ms for 2 s, of which the start and the end are not measured.
    steady = ledger_of(*(hold(t, t + 7, t + 1) for t in range(0, 2000, 10)), requests=600)

    def test_rate(self) -> None:
        figures = ledger.measure(self.steady, Job(), "rate", 0.5)
        self.assertEqual((figures["value"], figures["p99_ms"], figures["requests"]), (100, 1, 3))

    def test_a_lock_set_is_one_cycle_for_both_of_its_holds(self) -> None:
        self.assertEqual(ledger.measure(self.steady, Job(recipe="lockset"), "rate", 1)["value"], 50)

    def test_handover(self) -> None:
        self.assertEqual(ledger.measure(self.steady, Job(), "handover", 0.5)["value"], 3)

    def test_percentiles(self) -> None:
        figures = ledger.percentiles([t * MS for t in reversed(range(200))])
        self.assertEqual(figures, {"p50_ms": 100, "p99_ms": 198})
