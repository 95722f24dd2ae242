"""Decides what runs when, and runs it."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from . import costs, machine, relay, servers
from .drivers import Drivers
from .processes import Command
from .results import Cell, Results
from .workloads import BY_NAME, CONTENDERS, GROUPS, NETWORKS, PEERS, REFERENCES, Job


@dataclass(frozen=True)
class Part:
    group: str
    servers: int
    contenders: tuple[str, ...]
    seconds: float
    most_rounds: int
    # No round begins that would end later than this, counted from the start of the benchmark.
    end_seconds: int
    networks: tuple[str, ...] = tuple(NETWORKS)
    only_if_asked: bool = False


# The main table comes last and gets all the time that is left.
PARTS = [
    Part("table", 3, ("zklock", *PEERS, "textbook", "floor"), 0.4, 3, 390),
    Part("shapes", 3, ("zklock", *PEERS), 0.3, 3, 560, only_if_asked=True),
    Part("shapes", 1, ("zklock", *PEERS), 0.3, 3, 550),
    Part("queues", 1, ("zklock",), 0.6, 3, 600, networks=("loopback",)),
    Part("table", 1, tuple(CONTENDERS), 0.8, 7, 1180),
]

# Together these reach the code of every workload, at rates that get it compiled soon.
WARM_UP = [
    Job(2, 32, choice="own"),
    Job(4, 12, keys=16),
    Job(1, 32, choice="new"),
    Job(4, 8, "rwlock", keys=8, read_percent=70),
    Job(4, 8, "semaphore", keys=8, permits=2),
]


@dataclass
class Options:
    programs: Path
    output: Path
    command: str
    workloads: list[str]  # with "costs" for those
    contenders: list[str]
    networks: list[str] | None
    servers: int | None
    seconds: float | None
    rounds: int | None
    warm: float
    wrap: Command
    port: int | None


def jobs_to_try(cell: Cell, contender: str) -> list[Job]:
    """The first round finds a peer's best number of threads, and later ones keep to it."""
    workload = BY_NAME[cell.workload]
    if contender in ("zklock", "floor") or not workload.peer_threads:
        return [workload.job]
    runs = cell.runs.get(contender)
    counts = [int(runs[0]["threads"])] if runs else workload.peer_threads
    return [replace(workload.job, threads=count) for count in counts]


class Benchmark:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.drivers = Drivers(options.programs, options.wrap)
        self.start = time.monotonic()
        self.results = Results()
        self.delay_us = relay.calibrated_delay_us(options.programs)
        added_us = relay.added_us(options.programs, self.delay_us)
        self.origin = machine.describe(options.programs, options.command, added_us)
        # Connect strings, by whether they are Redis's and by network.
        self.addresses: dict[tuple[bool, str], str] = {}

    def elapsed(self) -> float:
        return time.monotonic() - self.start

    def say(self, text: str) -> None:
        print(f"{self.elapsed():4.0f} s  {text}", file=sys.stderr)

    @contextmanager
    def serving(self, count: int) -> Iterator[None]:
        programs, port = self.options.programs, self.options.port
        with ExitStack() as stack:
            ports = {
                False: [port] if port else stack.enter_context(servers.zookeeper(programs, count))
            }
            if count == 1 and "redis" in self.options.contenders:
                ports[True] = stack.enter_context(servers.redis(programs))
            for is_redis, direct in ports.items():
                relayed = stack.enter_context(relay.relay(programs, self.delay_us, direct))
                self.addresses[is_redis, "loopback"] = servers.addresses(direct)
                self.addresses[is_redis, "relay"] = servers.addresses(relayed)
            yield

    def warm_up(self) -> None:
        """Warms the server's JVM and Curator's, which gets two thirds of the time. zklock runs in
        a process of its own here, which keeps the warm-up out of profiles."""
        self.say("warming up")
        seconds = self.options.warm / len(WARM_UP) / 3
        address = self.addresses[False, "loopback"]
        with Drivers(self.options.programs) as unwrapped:
            for job in WARM_UP if seconds else []:
                unwrapped.run("zklock", job, address, seconds)
                if "curator" in self.options.contenders:
                    self.drivers.run("curator", job, address, 2 * seconds)

    def run_turn(self, cell: Cell, contender: str, seconds: float) -> float:
        """Adds the contender's best run to the cell, and returns how long one run took."""
        workload = BY_NAME[cell.workload]
        address = self.addresses[contender == "redis", cell.network]
        start = self.elapsed()
        tries = [
            self.drivers.measure(contender, job, workload.metric, address, seconds)
            for job in jobs_to_try(cell, contender)
        ]
        cell.runs.setdefault(contender, []).append(max(tries, key=lambda run: run["value"]))
        return (self.elapsed() - start) / len(tries)

    def run_round(self, part: Part, cells: list[Cell], number: int) -> float:
        """Returns how long the next round will take."""
        contenders = [name for name in part.contenders if name in self.options.contenders]
        recurring = [name for name in contenders if name not in REFERENCES] or contenders
        if number > 0:
            contenders = recurring
        next_seconds = 0.0
        for index, cell in enumerate(cells):
            has_floor = BY_NAME[cell.workload].job.has_floor
            able = [name for name in contenders if name != "floor" or has_floor]
            first = (number + index) % max(len(able), 1)
            for contender in able[first:] + able[:first]:
                taken = self.run_turn(cell, contender, self.options.seconds or part.seconds)
                next_seconds += taken if contender in recurring else 0
            latest = ", ".join(f"{name} {cell.values(name)[-1]:.5g}" for name in able)
            self.say(f"round {number + 1}, {cell.workload}, {cell.network}: {latest}")
        return next_seconds

    def run_part(self, part: Part) -> None:
        cells = self.cells_of(part)
        self.results.cells += cells
        for number in range(self.options.rounds or part.most_rounds):
            next_seconds = self.run_round(part, cells, number)
            self.results.save(self.options.output)
            if not self.options.rounds and self.elapsed() + next_seconds > part.end_seconds:
                break

    def cells_of(self, part: Part) -> list[Cell]:
        options = self.options
        wanted = part.servers == options.servers if options.servers else not part.only_if_asked
        if not wanted or not set(part.contenders) & set(options.contenders):
            return []
        return [
            Cell(workload.name, part.servers, network, self.origin)
            for workload in GROUPS[part.group]
            if workload.name in options.workloads
            for network in options.networks or part.networks
        ]

    def measure_costs(self) -> None:
        self.say("costs")
        self.results.costs = costs.measure(self.options.programs, self.addresses[False, "loopback"])
        self.results.costs_origin = self.origin
        self.results.save(self.options.output)

    def run_on(self, count: int) -> None:
        parts = [part for part in PARTS if part.servers == count and self.cells_of(part)]
        has_costs = count == 1 and "costs" in self.options.workloads
        if not parts and not has_costs:
            return
        self.say("starting one server" if count == 1 else f"starting {count} servers")
        with self.serving(count), self.drivers:
            if has_costs:
                self.measure_costs()
            if parts:
                self.warm_up()
            for part in parts:
                self.run_part(part)


def run(options: Options) -> Results:
    benchmark = Benchmark(options)
    for count in [options.servers] if options.servers else [3, 1]:
        benchmark.run_on(count)
    return benchmark.results
