"""Runs jobs through kazoo, as main.c does.

Sessions are spread over processes, so that they do not wait for one interpreter lock.
"""

import itertools
import multiprocessing
import random
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from kazoo.client import KazooClient  # type: ignore[import]
from kazoo.recipe.lock import ReadLock  # type: ignore[import]

MAX_PROCESSES = 8
SEQUENCE_DIGITS = 10

Job = dict[str, Any]

# What the processes of a run share; they inherit it.
start_ns = multiprocessing.Value("q", lock=False)
ready: threading.Barrier


class MendedReadLock(ReadLock):  # type: ignore[misc]
    """kazoo 2.8's reader also waits for writers behind it, which deadlocks. The requests of this
    one are the same."""

    def _get_predecessor(self, node: str) -> str | None:
        writers: list[tuple[str, str]] = [
            (child[-SEQUENCE_DIGITS:], child)
            for child in self.client.get_children(self.path)
            if "__lock__" in child and child[-SEQUENCE_DIGITS:] < node[-SEQUENCE_DIGITS:]
        ]
        return max(writers)[1] if writers else None


class Worker:
    """Has lock objects of its own: threads that share one poll for it."""

    def __init__(self, job: Job, client: KazooClient, number: int) -> None:
        self.job = job
        self.client = client
        self.number = number
        self.random = random.Random(number)
        self.locks: dict[tuple[int, bool], Any] = {}

    def keys(self) -> Iterator[int]:
        job = self.job
        if job["choice"] == "own":
            yield from itertools.repeat(self.number)
        if job["choice"] == "new":
            yield from itertools.count(self.number, job["sessions"] * job["threads"])
        while True:
            hot = job["choice"] == "hot" and self.random.randrange(2) == 0
            yield 0 if hot else self.random.randrange(job["keys"])

    def new_lock(self, key: int, shared: bool) -> Any:
        path = f"{self.job['root']}/{key}"
        if self.job["recipe"] == "semaphore":
            return self.client.Semaphore(path, max_leases=self.job["permits"])
        if self.job["recipe"] == "rwlock":
            return MendedReadLock(self.client, path) if shared else self.client.WriteLock(path)
        # An Election is this lock too, and kazoo has no reentrant one.
        return self.client.Lock(path)

    def lock_for(self, key: int, shared: bool) -> Any:
        if self.job["choice"] == "new":
            return self.new_lock(key, shared)
        if (key, shared) not in self.locks:
            self.locks[key, shared] = self.new_lock(key, shared)
        return self.locks[key, shared]

    def run(self) -> list[tuple[int, ...]]:
        job = self.job
        ledger: list[tuple[int, ...]] = []
        ready.wait()
        time.sleep(self.number * job["stagger_us"] / 1e6)
        end_ns = start_ns.value + job["duration_us"] * 1000
        for key in self.keys():
            members = (
                sorted((key, (key + 1) % job["keys"])) if job["recipe"] == "lockset" else [key]
            )
            shared = self.random.randrange(100) < job["read_percent"]
            asked = time.monotonic_ns()
            locks = [self.lock_for(member, shared) for member in members]
            for lock in locks:
                if not lock.acquire():
                    raise RuntimeError(f"kazoo did not acquire {lock.path}")
            granted = time.monotonic_ns()
            if job["hold_us"] and granted < end_ns:
                time.sleep(job["hold_us"] / 1e6)
            released = time.monotonic_ns()
            for lock in reversed(locks):
                lock.release()
            ledger += [(granted, released, asked, member, int(shared), 0) for member in members]
            if released >= end_ns:
                break
        return ledger


def connect(server: str) -> KazooClient:
    client = KazooClient(server, timeout=30)
    client.start(timeout=60)
    return client


def run_sessions(job: Job, sessions: range) -> list[tuple[int, ...]]:
    servers = job["servers"].split(",")
    clients = {session: connect(servers[session % len(servers)]) for session in sessions}
    workers = [
        Worker(job, client, thread * job["sessions"] + session)
        for session, client in clients.items()
        for thread in range(job["threads"])
    ]
    with ThreadPoolExecutor(len(workers)) as threads:
        ledgers = list(threads.map(Worker.run, workers))
        list(threads.map(KazooClient.stop, clients.values()))
    return [entry for ledger in ledgers for entry in ledger]


def mark_start() -> None:
    start_ns.value = time.monotonic_ns()


def run(job: Job) -> None:
    global ready
    count = min(job["sessions"], MAX_PROCESSES)
    shares = [(job, range(first, job["sessions"], count)) for first in range(count)]
    ready = multiprocessing.Barrier(job["sessions"] * job["threads"], mark_start)
    with multiprocessing.get_context("fork").Pool(count) as processes:
        for ledger in processes.starmap(run_sessions, shares, chunksize=1):
            sys.stdout.writelines(" ".join(map(str, entry)) + "\n" for entry in ledger)
    print(f"end start_ns={start_ns.value} finish_ns={time.monotonic_ns()}", flush=True)


def main() -> None:
    for line in sys.stdin:
        pairs = (word.split("=") for word in line.split())
        run({name: int(value) if value.isdigit() else value for name, value in pairs})


if __name__ == "__main__":
    main()
