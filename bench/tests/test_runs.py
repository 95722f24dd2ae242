"""Very short runs of the real drivers against real servers."""

import unittest
from dataclasses import replace

from harness import costs, ledger, results, servers, tables
from harness.drivers import Drivers
from harness.ledger import BenchError
from harness.processes import SOURCE, output_of
from harness.results import Results
from harness.workloads import BY_NAME, CONTENDERS, PEERS, Job

from . import PROGRAMS

SECONDS = 0.03


def small(job: Job) -> Job:
    """With few workers, and with holds long enough to overlap if nothing keeps them apart."""
    return replace(job, sessions=min(job.sessions, 2), threads=min(job.threads, 3), hold_us=1000)


class Runs(unittest.TestCase):
    port: int
    address: str
    drivers: Drivers

    @classmethod
    def setUpClass(cls) -> None:
        (cls.port,) = cls.enterClassContext(servers.zookeeper(PROGRAMS, 1))
        cls.address = servers.addresses([cls.port])
        cls.drivers = cls.enterClassContext(Drivers(PROGRAMS))

    def run_and_check(self, contender: str, job: Job) -> None:
        with self.subTest(contender=contender, job=job):
            holds = self.drivers.run(contender, job, self.address, SECONDS)
            ledger.check(holds, job, has_tokens=contender == "zklock")

    def test_zklock_passes_the_checks_in_every_workload(self) -> None:
        for job in dict.fromkeys(small(workload.job) for workload in BY_NAME.values()):
            self.run_and_check("zklock", job)

    def test_the_others_pass_them_with_every_recipe(self) -> None:
        names = ["new-keys", "async-1000", "keys-hot", "rwlock-50", "semaphore"]
        for contender in (*PEERS, "textbook"):
            for name in names + (["reentrant", "lockset"] if contender in PEERS else []):
                self.run_and_check(contender, small(BY_NAME[name].job))

    def test_the_floor_runs_every_workload_that_has_one(self) -> None:
        for workload in BY_NAME.values():
            if workload.job.has_floor:
                self.run_and_check("floor", small(workload.job))

    def test_a_lock_that_admits_two_is_caught(self) -> None:
        for contender in ("zklock", *PEERS):
            job = Job(2, 1, "semaphore", permits=2)
            holds = self.run_until_two_hold(contender, job)
            with self.assertRaisesRegex(BenchError, "exclusion is broken"):
                ledger.check(holds, replace(job, permits=1), has_tokens=False)

    def run_until_two_hold(self, contender: str, job: Job) -> ledger.Ledger:
        """Holds last while the run does, so both workers hold at once unless one was starved."""
        for hold_us in (200_000, 2_000_000, 20_000_000):
            holds = self.drivers.run(
                contender, replace(job, hold_us=hold_us), self.address, hold_us / 1e6
            )
            if holds.entries[1].granted_ns < holds.entries[0].released_ns:
                break
        return holds

    def test_a_lock_without_tokens_is_caught(self) -> None:
        holds = self.drivers.run("textbook", Job(), self.address, SECONDS)
        with self.assertRaisesRegex(BenchError, "tokens do not rise"):
            ledger.check(holds, Job(), has_tokens=True)

    def test_a_broken_driver_gives_no_figure(self) -> None:
        for wrapper in (["false"], ["sh", "-c", "read job; echo noise"]):
            with (
                self.assertRaisesRegex(BenchError, "zklock: "),
                Drivers(PROGRAMS, wrapper) as broken,
            ):
                broken.measure("zklock", Job(), "rate", self.address, SECONDS)

    def test_every_cost_is_measured(self) -> None:
        figures = costs.measure(PROGRAMS, self.address, calls=1000, idle_seconds=0.1)
        self.assertGreater(figures["check_ns"], 0)
        self.assertGreater(figures["resident_bytes"], 0)
        self.assertIn("Costs at rest", tables.render(Results(costs=figures)))

    def test_the_command_compares_all_contenders_through_the_relay(self) -> None:
        saved = PROGRAMS / "check.json"
        self.addCleanup(saved.unlink, missing_ok=True)
        flags = f"-w release -n relay -s 1 -r 1 -t 0.1 --warm 0 --port {self.port}".split()
        text = output_of(
            [SOURCE / "bench/run", "measure", *flags, "--programs", PROGRAMS, "-o", saved]
        )
        (cell,) = results.load(saved).cells
        self.assertEqual(set(cell.runs), set(CONTENDERS))
        self.assertIn(tables.spread(cell.ratios()), text)
        for contender, (run,) in cell.runs.items():
            self.assertGreater(run["p50_ms"], 1.8, f"{contender} went around the relay")
        self.assertGreaterEqual(cell.runs["zklock"][0]["requests"], 2)
