"""Checks and measures a run from the holds that its driver wrote down.

A driver prints a line of Entry's fields for each hold, in any order, and then `end` with
NAME=NUMBER words: start_ns, finish_ns and, from C, requests, wakeups and cpu_us. Every process
reads the same monotonic clock, after the acquire returns and before it calls release.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from .workloads import Job, Metric

Figures = dict[str, float]


class BenchError(Exception):
    """A run went wrong, and so there is no result."""


class Entry(NamedTuple):
    granted_ns: int
    released_ns: int
    asked_ns: int
    key: int
    shared: int
    token: int


@dataclass
class Ledger:
    entries: list[Entry]  # in order of grant
    totals: dict[str, int]


def read(lines: Iterable[str]) -> Ledger:
    entries: list[Entry] = []
    for line in lines:
        words = line.split()
        if line.startswith("end "):
            pairs = (word.split("=") for word in words[1:])
            return Ledger(sorted(entries), {name: int(value) for name, value in pairs})
        entries.append(Entry(*map(int, words)))
    raise BenchError("the driver failed or hung")


def check_exclusion(entries: list[Entry], permits: int) -> None:
    holders: dict[int, list[Entry]] = defaultdict(list)
    for entry in entries:
        others = [other for other in holders[entry.key] if other.released_ns > entry.granted_ns]
        conflicts = [other for other in others if not (entry.shared and other.shared)]
        if len(conflicts) >= permits:
            raise BenchError(f"exclusion is broken: {entry} was granted during {conflicts[0]}")
        holders[entry.key] = [*others, entry]


def check_tokens(entries: list[Entry], permits: int) -> None:
    """A token is above those of all earlier holds that conflict with its own, and is used once."""
    highest: dict[int, int] = defaultdict(int)
    highest_exclusive: dict[int, int] = defaultdict(int)
    for entry in entries:
        exclusive = permits == 1 and not entry.shared
        floor = (highest if exclusive else highest_exclusive)[entry.key]
        if entry.token <= floor:
            raise BenchError(f"tokens do not rise: {entry} came after token {floor}")
        highest[entry.key] = max(highest[entry.key], entry.token)
        if exclusive:
            highest_exclusive[entry.key] = entry.token
    if len({(entry.key, entry.token) for entry in entries}) < len(entries):
        raise BenchError("tokens repeat")


def check(ledger: Ledger, job: Job, has_tokens: bool) -> None:
    if len(ledger.entries) < job.sessions * job.threads:
        raise BenchError("a worker never got its lock")
    check_exclusion(ledger.entries, job.permits)
    if has_tokens:
        check_tokens(ledger.entries, job.permits)


def percentiles(times_ns: list[int]) -> Figures:
    ordered = sorted(times_ns)
    return {f"p{rank}_ms": ordered[len(ordered) * rank // 100] / 1e6 for rank in (50, 99)}


def measure(ledger: Ledger, job: Job, metric: Metric, seconds: float) -> Figures:
    """`value` is cycles a second, or the milliseconds of the median handover or of the drain."""
    start_ns = ledger.totals["start_ns"] + job.settle_seconds * 1e9
    window_ns = int(seconds * 1e9)
    members = 2 if job.recipe == "lockset" else 1
    inside = [entry for entry in ledger.entries if 0 <= entry.granted_ns - start_ns < window_ns]

    # A window in which nothing happened counts as one event that took all of it.
    if metric == "rate":
        waits = [entry.granted_ns - entry.asked_ns for entry in inside] or [window_ns]
        figures = percentiles(waits) | {"value": len(waits) / members / seconds}
    elif metric == "handover":
        gaps = [new.granted_ns - old.released_ns for old, new in itertools.pairwise(inside)]
        figures = percentiles(gaps or [window_ns])
        figures["value"] = figures["p50_ms"]
    else:
        figures = {"value": (ledger.totals["finish_ns"] - start_ns) / 1e6}

    cycles = len(ledger.entries) / members
    for cost in ("requests", "wakeups", "cpu_us"):
        if ledger.totals.get(cost):
            figures[cost] = ledger.totals[cost] / cycles
    return figures | {"cycles": cycles, "threads": job.threads}
