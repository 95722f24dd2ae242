"""Gives jobs to the contenders. Each is one process for all of its runs, and so stays warm."""

import secrets
import subprocess
import sys
import threading
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from . import ledger
from .ledger import BenchError, Figures, Ledger
from .processes import PATIENCE_SECONDS, SOURCE, Command, kill, running
from .workloads import Job, Metric

# The collector with the best throughput, a heap that need not grow, and early compilation.
JVM_FLAGS = ["-XX:+UseParallelGC", "-Xms1g", "-Xmx1g", "-XX:CompileThresholdScaling=0.2"]


def fresh_root() -> str:
    return f"/bench-{secrets.token_hex(4)}"


def adapt(job: Job, contender: str) -> Job:
    if contender == "redis":
        return replace(job, sessions=job.sessions * job.threads, threads=1)
    return job


class Drivers(ExitStack):
    def __init__(self, programs: Path, zklock_wrapper: Command = ()) -> None:
        super().__init__()
        self.commands: dict[str, Command] = {
            "zklock": [*zklock_wrapper, programs / "driver", "zklock"],
            "curator": ["java", *JVM_FLAGS, "-jar", programs / "curator.jar"],
            "kazoo": [sys.executable, SOURCE / "bench/drivers/kazoo_driver.py"],
            "textbook": [programs / "driver", "textbook"],
            "redis": [programs / "driver", "redis"],
            "floor": [programs / "driver", "floor"],
        }
        self.processes: dict[str, subprocess.Popen[str]] = {}

    def run(self, contender: str, job: Job, servers: str, seconds: float) -> Ledger:
        if contender not in self.processes:
            self.processes[contender] = self.enter_context(running(self.commands[contender]))
            self.callback(self.processes.pop, contender)
        process = self.processes[contender]
        assert process.stdin and process.stdout
        line = job.line(servers=servers, root=fresh_root(), duration_us=int(seconds * 1e6))
        watchdog = threading.Timer(seconds + PATIENCE_SECONDS, kill, [process])
        watchdog.start()
        try:
            print(line, file=process.stdin, flush=True)
            return ledger.read(process.stdout)
        except BrokenPipeError:
            raise BenchError("the driver has ended") from None
        except (ValueError, TypeError):
            raise BenchError(
                "the output is no ledger; does --wrap's command write to it?"
            ) from None
        finally:
            watchdog.cancel()

    def measure(
        self, contender: str, job: Job, metric: Metric, servers: str, seconds: float
    ) -> Figures:
        """The only way to a figure, and it leads through the checks."""
        duration = 0 if metric == "drain" else job.settle_seconds + seconds
        try:
            holds = self.run(contender, adapt(job, contender), servers, duration)
            ledger.check(holds, job, has_tokens=contender == "zklock")
        except BenchError as error:
            raise BenchError(f"{contender}: {error}\nThe job: {job.line()}") from None
        return ledger.measure(holds, job, metric, seconds)
