"""What every test of the command starts with: a directory, a chroot and processes that end."""

import contextlib
import json
import os
import signal
import subprocess
import tempfile
import time
import unittest
import uuid
from pathlib import Path

import wire

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("abs_top_builddir", SOURCE / "build"))  # noqa: SIM112
SERVERS = os.environ.get("ZKLOCK_TEST_SERVERS") or os.environ.get("ZKLOCK_SERVERS")

# Far longer than anything takes on a busy machine. Only a failing test waits this long.
PATIENCE = 60

# For tests that sit a session out. A holder with this one survives a stall of two seconds.
SHORT_SESSION = 10

# A job that holds until the file NAME.end appears, or its directory goes.
HOLD = """#!/bin/sh
echo "$ZKLOCK_TOKEN" >"$1.new" && mv "$1.new" "$1"
while [ -e "$1" ] && [ ! -e "$1.end" ]; do sleep 0.05; done
"""

# A job whose grandchild leaves the session, ignores TERM and has no descriptor of the lock.
STUBBORN = """#!/usr/bin/python3
import os, signal, time
if os.fork() == 0:
    os.setsid()
    if os.fork() == 0:
        log = os.open("log", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        os.closerange(0, log)
        os.closerange(log + 1, 1024)
        signal.signal(signal.SIGTERM, lambda *_: os.write(log, b"term\\n"))
        while os.path.exists("log"):
            os.write(log, b"old\\n")
            time.sleep(0.01)
    os._exit(0)
os.wait()
signal.signal(signal.SIGINT, signal.SIG_DFL)
while os.path.exists("bin"):
    time.sleep(0.1)
"""


def process_fields(pid):
    """The fields of /proc/PID/stat from the state on, or nothing once the process is dead."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    except OSError:
        return []
    return [] if fields[0] == "Z" else fields


class Case(unittest.TestCase):
    def setUp(self):
        directory = tempfile.TemporaryDirectory(prefix="zklock-", ignore_cleanup_errors=True)
        self.addCleanup(directory.cleanup)
        self.directory = Path(directory.name)
        self.chroot = f"/zklock-test-{uuid.uuid4()}"

        # Where there is a shared library, build/zklock is only libtool's script.
        program = BUILD / ".libs/zklock"
        (self.directory / "bin").mkdir()
        (self.directory / "bin/zklock").symlink_to(
            program if program.exists() else BUILD / "zklock"
        )
        self.install("hold", HOLD)
        self.install("stubborn", STUBBORN)
        self.environment = {
            **{name: value for name, value in os.environ.items() if "ZKLOCK" not in name},
            "PATH": f"{self.directory}/bin:{os.environ['PATH']}",
            "LD_LIBRARY_PATH": str(BUILD / ".libs"),
            "SHELL": "/bin/sh",
            "ZKLOCK_SERVERS": SERVERS + self.chroot,
        }

    def install(self, name, text):
        # Written by a child: a file that a fork in another thread has open cannot be executed.
        path = self.directory / "bin" / name
        script = 'cat >"$0" && chmod +x "$0"'
        subprocess.run(["sh", "-c", script, path], input=text, text=True, check=True)

    def start(self, script, environment=None, **options):
        """Runs a line of bash, which becomes its last command, in a session of its own."""
        options = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "start_new_session": True,
            **options,
        }
        process = subprocess.Popen(
            ["bash", "-c", script],
            cwd=self.directory,
            env={**self.environment, **(environment or {})},
            errors="surrogateescape",
            **options,
        )
        self.addCleanup(self.end, process)
        return process

    def end(self, process):
        with process, contextlib.suppress(ProcessLookupError):
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)

    def finish(self, process, status=0):
        """Waits for the process and checks its status, unless that is None."""
        output, errors = process.communicate(timeout=PATIENCE)
        if status is not None:
            self.assertEqual(process.returncode, status, f"{process.args[-1]}\n{output}{errors}")
        return subprocess.CompletedProcess(process.args, process.returncode, output, errors)

    def shell(self, script, status=0, environment=None):
        return self.finish(self.start(script, environment), status)

    def refused(self, script, status, *parts, environment=None):
        """The script must fail with one line that has all the parts."""
        result = self.shell(script, status, environment)
        self.assertEqual(result.stdout, "")
        self.assertRegex(result.stderr, r"\Azklock: [^\n]+\n\Z")
        for part in parts:
            self.assertIn(part, result.stderr)
        return result.stderr

    def eventually(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (value := condition()):
            self.assertLess(time.monotonic(), deadline, "the condition never came true")
            time.sleep(0.05)
        return value

    def read(self, name):
        path = self.directory / name
        return path.read_text() if path.exists() else ""

    def lines(self, name):
        return self.read(name).split()

    def await_file(self, name):
        return self.eventually(lambda: self.read(name)).strip()

    def touch(self, name):
        (self.directory / name).touch()

    def holder(self, options="", name="holder", path="/lock"):
        """Returns once it holds. Its token is in the file `name`."""
        process = self.start(f"zklock {options} {path} hold {name}")
        self.await_file(name)
        return process

    def waiter(self, script, path="/lock"):
        """Returns once the script has joined the queue."""
        before = len(self.status(path))
        process = self.start(script)
        self.eventually(lambda: len(self.status(path)) > before)
        return process

    def release(self, process, name="holder"):
        self.touch(f"{name}.end")
        return self.finish(process)

    def status(self, arguments="/lock"):
        return json.loads(self.shell(f"zklock status --json {arguments}").stdout)

    def keeper(self):
        return self.status()[0]["pid"]

    def session(self):
        session = wire.Session(SERVERS)
        self.addCleanup(session.close)
        return session

    def relay(self):
        """A relay, and the option that sends zklock through it."""
        relay = wire.Relay(SERVERS)
        self.addCleanup(relay.close)
        return relay, f"--servers {relay.address}{self.chroot}"

    def skewed(self, seconds):
        """The environment of a host whose clock is ahead by that much."""
        return {
            "LD_PRELOAD": str(BUILD / "tests/cli/.libs/skew.so"),
            "ZKLOCK_TEST_SKEW_MS": str(int(seconds * 1000)),
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        }

    def successor(self):
        """Queues a job that writes to the log of `stubborn` for a while."""
        self.await_file("log")
        return self.waiter("zklock /lock -c 'echo new >>log; sleep 0.3; echo new >>log'")

    def overlapped(self, successor):
        """Whether `stubborn` wrote after its successor had started."""
        self.finish(successor)
        log = self.lines("log")
        return set(log[log.index("new") :]) != {"new"}

    def assert_no_node(self, path="/lock"):
        self.assertEqual(self.session().children(self.chroot + path), [])

    def require(self, script, reason):
        if self.shell(script, None).returncode != 0:
            self.skipTest(reason)
