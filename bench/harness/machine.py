"""Says where and how figures were measured."""

import datetime
import os
import platform
import re
import statistics
import tempfile
import time
from pathlib import Path

from .processes import output_of

FLUSHES = 50
PACKAGES = {
    "ZooKeeper": "zookeeper",
    "Curator": "libcurator-recipes-java",
    "kazoo": "python3-kazoo",
}


def flush_ms(directory: Path) -> float:
    times = []
    with tempfile.TemporaryFile(dir=directory, buffering=0) as log:
        for _ in range(FLUSHES):
            os.pwrite(log.fileno(), bytes(100), 0)
            start = time.monotonic()
            os.fdatasync(log)
            times.append(time.monotonic() - start)
    return statistics.median(times) * 1000


def version(package: str) -> str:
    return output_of(["dpkg-query", "--show", "--showformat=${source:Upstream-Version}", package])


def describe(programs: Path, command: str, relay_us: float) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    versions = ", ".join(f"{name} {version(package)}" for name, package in PACKAGES.items())
    return (
        f"`{command}` on {datetime.date.today()}: {len(os.sched_getaffinity(0))} cores"
        f" ({model[1] if model else platform.machine()}) for servers and clients together,"
        f" Linux {platform.release().split('-')[0]}, load {os.getloadavg()[0]:.1f} at the start."
        f" A disk flush took {flush_ms(programs):.2f} ms, and the relay added"
        f" {relay_us / 1000:.2f} ms. {versions}."
    )
