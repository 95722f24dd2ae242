"""zklock once."""

import os
import signal
import time

from harness import SHORT_SESSION, Case

JOB = "/job -c 'echo ran >>runs'"
HOUR = 3600


class Once(Case):
    def runs(self):
        return len(self.lines("runs"))

    def test_hosts_on_both_sides_of_a_boundary_run_it_once(self):
        boundary = int(time.time() + HOUR / 2) % HOUR
        for skew in -120, 120, -60, 60:
            self.shell(f"zklock once --every 1h --offset {boundary} {JOB}", 0, self.skewed(skew))
        self.assertEqual(self.runs(), 1)

    def test_the_next_period_runs_again(self):
        for skew, runs in (-1500, 1), (-1400, 1), (1500, 2), (-1500, 2), (1600, 2):
            boundary = int(time.time() + HOUR / 2) % HOUR - HOUR
            self.shell(f"zklock once --every 1h --offset {boundary} {JOB}", 0, self.skewed(skew))
            self.assertEqual(self.runs(), runs)

    def test_a_wild_clock_is_refused_and_blocks_nothing(self):
        for skew, word in (365 * 24 * HOUR, "ahead"), (-2 * HOUR, "behind"):
            self.refused(f"zklock once --every 1h {JOB}", 78, word, environment=self.skewed(skew))
        self.assertEqual(self.runs(), 0)
        self.shell(f"zklock once --every 1h {JOB}")
        self.assertEqual(self.runs(), 1)

    def test_each_key_runs_once(self):
        keys = ["a", "a/b", "a%2Fb", "..", "2027010200", "é 🎉", "a\nb", "period"]
        for key in keys + keys:
            self.shell(f'zklock once --key "$KEY" {JOB}', 0, {"KEY": key})
        self.assertEqual(self.runs(), len(keys))
        self.assertEqual([entry["role"] for entry in self.status("/job")], ["record"] * len(keys))
        self.assertIn("skipped", self.shell(f"zklock once --verbose --key a {JOB}").stderr)

    def test_a_failed_run_is_not_repeated_by_default(self):
        self.shell("zklock once --key a /job -c 'exit 3'", 3)
        self.shell(f"zklock once --key a {JOB}")
        self.assertEqual(self.runs(), 0)

    def test_an_outcome_that_cannot_be_recorded_is_reported(self):
        wrapper = self.holder("once --every 1h", path="/job")
        self.session().delete(f"{self.chroot}/job/once/period")
        self.assertIn("not recorded", self.release(wrapper).stderr)

    def test_retries_are_counted_and_end_with_a_success(self):
        for status in 3, 3, 3, 0:
            self.shell("zklock once --retry 2 --key a /job -c 'exit 3'", status)
        self.shell("zklock once --retry 9 --key b /job false", 1)
        for _ in range(2):
            self.shell(f"zklock once --retry 9 --key b {JOB}")
        self.assertEqual(self.runs(), 1)

    def test_a_waiting_host_takes_over_a_run_that_died(self):
        once = f"once --every 1d --retry 1 --session-timeout {SHORT_SESSION}"
        self.holder(once, path="/job")
        keeper = self.status("/job")[0]["pid"]
        others = [self.waiter(f"zklock {once} {JOB}", "/job") for _ in range(2)]
        os.kill(keeper, signal.SIGKILL)
        for other in others:
            self.finish(other)
        self.assertEqual(self.runs(), 1)
