"""Runs other programs, for a bounded time."""

import os
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
PATIENCE_SECONDS = 120

Command = Sequence[str | Path]


def output_of(command: Command) -> str:
    return subprocess.check_output(command, text=True, timeout=PATIENCE_SECONDS)


def kill(process: "subprocess.Popen[str]") -> None:
    """Takes its children too: kazoo's would try to reconnect for ever."""
    if process.returncode is None:
        os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def running(command: Command) -> Iterator["subprocess.Popen[str]"]:
    """Runs a program that ends with its input. It is killed only if something went wrong, since
    a profiler around it has yet to write its report."""
    process = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, process_group=0
    )
    try:
        yield process
        process.communicate(timeout=PATIENCE_SECONDS)
    finally:
        kill(process)
        with suppress(BrokenPipeError), process:
            pass
