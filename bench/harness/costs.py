"""What zklock costs when no lock changes hands; ../probe.c does the measuring."""

import tempfile
from pathlib import Path

from .drivers import fresh_root
from .ledger import BenchError, Figures
from .processes import Command, output_of

CALLS = 5_000_000
# Four heartbeats of a client with holds, at the default session timeout.
IDLE_SECONDS = 7.5


def probe(programs: Path, name: str, server: str, amount: int, wrapper: Command = ()) -> Figures:
    lines = output_of([*wrapper, programs / "probe", name, server, fresh_root(), str(amount)])
    return {name: float(value) for name, value in (line.split("=") for line in lines.split())}


def probe_calls(programs: Path, server: str, calls: int) -> Figures:
    """Tracing slows only system calls, so the same loops give both the time and the count."""
    with tempfile.NamedTemporaryFile("r") as trace:
        figures = probe(programs, "calls", server, calls, ["strace", "-o", trace.name])
        stretches = trace.read().split("getppid(")[1:-1]
    check, reentry, control = (stretch.count("\n") - 1 for stretch in stretches)
    if control == 0:
        raise BenchError("strace missed the system calls of a release")
    return figures | {"check_system_calls": check, "reentry_system_calls": reentry}


def measure(
    programs: Path, server: str, calls: int = CALLS, idle_seconds: float = IDLE_SECONDS
) -> Figures:
    return (
        probe_calls(programs, server, calls)
        | probe(programs, "idle", server, int(idle_seconds * 1e6))
        | probe(programs, "resident", server, 0)
        | {"calls": calls, "idle_seconds": idle_seconds}
    )
