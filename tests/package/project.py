"""Where the tree and its build are, and how to run the compiler that built it."""

import os
import shlex
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("abs_top_builddir", SOURCE / "build"))  # noqa: SIM112
HEADER = SOURCE / "include/zklock.h"
STRICT = ["-Wall", "-Wextra", "-Werror"]


class Failed(AssertionError):
    pass


def run(*command, text=None):
    """Returns the output of a command that must succeed."""
    result = subprocess.run(command, input=text, capture_output=True, text=True)
    if result.returncode != 0:
        raise Failed(f"{shlex.join(map(str, command))}\n{result.stderr}")
    return result.stdout


def compiler(*arguments, text=None):
    command = shlex.split(os.environ.get("CC", "cc"))
    return run(*command, "-std=c11", "-D_GNU_SOURCE", f"-I{HEADER.parent}", *arguments, text=text)


def symbols(*arguments):
    """The names that nm lists."""
    lines = run("nm", "--portability", *arguments).splitlines()
    return {line.split()[0] for line in lines if line and not line.endswith(":")}
