"""What is measured, and the targets."""

from dataclasses import asdict, dataclass
from typing import Literal

CONTENDERS = {
    "zklock": "zklock",
    "curator": "Curator",
    "kazoo": "kazoo",
    "textbook": "Textbook",
    "redis": "Redis",
    "floor": "Floor",
}
PEERS = ("curator", "kazoo")
REFERENCES = ("textbook", "redis")
NETWORKS = {"relay": "2 ms round trip", "loopback": "loopback"}


@dataclass(frozen=True)
class Job:
    """What a driver does. Each of its sessions has `threads` workers that take and release."""

    sessions: int = 1
    threads: int = 1
    # A lock set is a key and the next one. Stripes are `keys` mutexes.
    recipe: Literal[
        "mutex", "reentrant", "rwlock", "semaphore", "election", "lockset", "stripes"
    ] = "mutex"
    # Any of `keys`; the same, but key 0 half of the time; a key for each worker; never one twice.
    choice: Literal["any", "hot", "own", "new"] = "any"
    keys: int = 1
    permits: int = 1
    read_percent: int = 0
    hold_us: int = 0
    # Only zklock has a choice. With the last two, a worker is a chain of callbacks, not a thread.
    interface: Literal["blocking", "release-async", "callbacks", "dispatch"] = "blocking"
    # With callbacks: start once every worker is in the queue.
    queue_first: int = 0

    def line(self, **more: object) -> str:
        fields = asdict(self) | {"stagger_us": self.stagger_us} | more
        return " ".join(f"{name}={value}" for name, value in fields.items())

    @property
    def stagger_us(self) -> int:
        """Workers start this far apart, a session at a time in turn. All at once, they may queue
        in stretches of one session and stay so, and zklock would hand over without the server."""
        return 500 if self.sessions > 1 and self.threads > 1 else 0

    @property
    def has_floor(self) -> bool:
        """Only then can a cycle be as little as a create and a delete."""
        return (self.sessions, self.keys, self.recipe, self.hold_us) == (1, 1, "mutex", 0)

    @property
    def settle_seconds(self) -> float:
        """The start of a run, which is not measured: queues fill and lock objects get warm."""
        if self.queue_first:
            return 0
        longest = 2 if self.choice == "own" else 0.6  # there, every lock must get its first cycles
        return min(0.1 + 0.002 * self.sessions * self.threads * self.keys, longest)


Metric = Literal["rate", "handover", "drain"]


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    job: Job
    metric: Metric = "rate"
    # The least ratio against the faster peer on one server: through the relay, and on loopback.
    targets: tuple[float, float] = (1, 1)
    # Everyone but zklock tries each of these numbers of threads, and keeps the best.
    peer_threads: tuple[int, ...] = ()

    def target(self, servers: int, network: str) -> float:
        return self.targets[list(NETWORKS).index(network)] if servers == 1 else 1


def handover(name: str, title: str, sessions: int, threads: int) -> Workload:
    return Workload(name, title, Job(sessions, threads, hold_us=10_000), "handover", (2, 2))


TABLE = [
    Workload("threads-16", "16 threads on one lock", Job(1, 16), targets=(20, 10)),
    Workload("threads-64", "64 threads on one lock", Job(1, 64), targets=(50, 12)),
    handover("handover-8", "Handover, 8 sessions", 8, 1),
    handover("handover-4x8", "Handover, 4 sessions of 8 threads", 4, 8),
    handover("handover-200", "Handover, 200 sessions", 200, 1),
    Workload(
        "new-keys", "16 threads, a new key each time", Job(1, 16, choice="new"), targets=(3.5, 3)
    ),
    Workload(
        "async-1000",
        "1,000 asynchronous acquires",
        Job(1, 1000, choice="own", interface="callbacks"),
        targets=(3, 3),
        peer_threads=(16, 64, 256, 1000),
    ),
    Workload(
        "release-async",
        "One thread, zkl_release_async",
        Job(interface="release-async"),
        targets=(2.5, 2),
    ),
    Workload("release", "One thread, zkl_release", Job(), targets=(1.4, 1.4)),
    Workload("sessions-8", "8 sessions, empty holds", Job(8, 1), targets=(1.2, 1.2)),
    Workload(
        "rwlock",
        "Read-write lock, 90% reads",
        Job(4, 8, "rwlock", read_percent=90),
        targets=(2, 2),
    ),
    Workload(
        "semaphore", "Semaphore, 4 permits", Job(4, 8, "semaphore", permits=4), targets=(2, 2)
    ),
]

SHAPES = [
    Workload("threads-3", "3 threads on one lock", Job(1, 3)),
    Workload("sessions-2", "2 sessions, empty holds", Job(2, 1)),
    Workload("hold-1ms", "3 sessions of 5 threads, 1 ms holds", Job(3, 5, hold_us=1000)),
    Workload("hold-3ms", "Handover, 3 sessions, 3 ms holds", Job(3, hold_us=3000), "handover"),
    Workload("keys-any", "4 sessions of 4 threads, 8 keys", Job(4, 4, keys=8)),
    Workload(
        "keys-hot", "2 sessions of 6 threads, a hot key in 8", Job(2, 6, choice="hot", keys=8)
    ),
    Workload("reentrant", "Reentrant mutex, 2 sessions of 4 threads", Job(2, 4, "reentrant")),
    Workload(
        "rwlock-50",
        "50% reads, 3 sessions of 3 threads, 1 ms holds",
        Job(3, 3, "rwlock", read_percent=50, hold_us=1000),
    ),
    Workload(
        "semaphore-3",
        "3 permits, 12 sessions, 5 ms holds",
        Job(12, 1, "semaphore", permits=3, hold_us=5000),
    ),
    Workload(
        "election",
        "Election handover, 5 sessions, 10 ms terms",
        Job(5, 1, "election", hold_us=10_000),
        "handover",
    ),
    Workload(
        "lockset", "Sets of 2 locks in 6, 2 sessions of 3 threads", Job(2, 3, "lockset", keys=6)
    ),
    Workload("stripes", "4 stripes, 2 sessions of 8 threads", Job(2, 8, "stripes", keys=4)),
    Workload(
        "callbacks",
        "Callbacks, 2 sessions of 12 on one lock",
        Job(2, 12, interface="callbacks"),
    ),
    Workload(
        "dispatch",
        "Dispatch, 32 acquires on 4 keys",
        Job(1, 32, keys=4, interface="dispatch"),
    ),
]


def queue(metric: Metric, waiters: int, sessions: int) -> Workload:
    hold_us = 10_000 if metric == "handover" else 0
    job = Job(sessions, waiters // sessions, hold_us=hold_us, interface="callbacks", queue_first=1)
    place = "one session" if sessions == 1 else f"{sessions} sessions"
    title = f"{metric.capitalize()}, {waiters:,} waiters in {place}"
    return Workload(f"queue-{metric}-{waiters}-in-{sessions}", title, job, metric)


# A short queue, a long one, and how many times as long the long one may take.
GROWTH = [
    *((queue("handover", 10, count), queue("handover", 1000, count), 1.25) for count in (1, 10)),
    *((queue("drain", 500, count), queue("drain", 5000, count), 12.0) for count in (1, 10)),
]

GROUPS = {
    "table": TABLE,
    "shapes": SHAPES,
    "queues": [workload for short, long, _ in GROWTH for workload in (short, long)],
}
BY_NAME = {workload.name: workload for group in GROUPS.values() for workload in group}
