"""Runs each implementation as a process with one session, and steers its contenders.

Requests and replies are lines of tab-separated fields. The first field names a contender, which
is one lock object and publishes that name as its id.

    open RECIPE PATH PERMITS WEIGHT DIALECT
    acquire TIMEOUT_MS                        0 is a try, and -1 has no end
    release, downgrade, revoke, list, leader, observe

Each request gets one reply: `ok [VALUE...]`, `busy` or `error CODE TEXT`. A line `event TEXT` may
come at any time.
"""

import atexit
import contextlib
import functools
import itertools
import os
import queue
import subprocess
import sys
import threading
from collections import namedtuple
from dataclasses import dataclass
from pathlib import Path

from checker import Violation

PATIENCE_SECONDS = 30
FOREVER = -1

Entry = namedtuple("Entry", "role mode permits revoked id")


class Refused(Exception):
    def __init__(self, code, text):
        super().__init__(f"{text} ({code})")
        self.code = int(code)
        self.text = text


@dataclass(frozen=True)
class Kind:
    """What a contender is. Those with the same peer and session share a process."""

    peer: str
    recipe: str
    dialect: str = ""
    permits: int = 1
    weight: int = 1
    session: int = 0


ours = functools.partial(Kind, "zklock")
curator = functools.partial(Kind, "curator")
kazoo = functools.partial(Kind, "kazoo")
go = functools.partial(Kind, "go")


def command_of(peer):
    built = Path(os.environ["INTEROP_BUILD"])
    classes = f"{built / 'curator_peer.jar'}:{os.environ['INTEROP_CLASSPATH']}"
    small_jvm = ["-Xmx96m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
    return {
        "zklock": [built / "zklock_peer"],
        "curator": ["java", *small_jvm, "-Dfile.encoding=UTF-8", "-cp", classes, "CuratorPeer"],
        "kazoo": [sys.executable, Path(__file__).parent / "peers" / "kazoo_peer.py"],
        "go": [built / "go_peer"],
    }[peer]


class Process:
    def __init__(self, command):
        self.contenders = {}
        self.child = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )
        threading.Thread(target=self.route_replies, daemon=True).start()
        atexit.register(self.stop)

    def send(self, *fields):
        self.child.stdin.write(("\t".join(map(str, fields)) + "\n").encode())

    def route_replies(self):
        for line in self.child.stdout:
            name, status, *values = line.decode().rstrip("\n").split("\t")
            contender = self.contenders[name]
            if status == "event":
                contender.events.put(values[0])
            else:
                contender.replies.put((status, values))
        for contender in list(self.contenders.values()):
            contender.replies.put(("error", [0, "the peer's process ended"]))

    def stop(self):
        """Fails the whole run if the peer ends badly, as it does after a sanitizer's report."""
        self.child.stdin.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.child.wait(PATIENCE_SECONDS)
        if self.child.returncode != 0:
            self.child.kill()
            print(f"{self.child.args} ended with {self.child.returncode}", flush=True)
            os._exit(1)


@functools.cache
def process_of(peer, _session):
    return Process(command_of(peer))


class Contender:
    """Tells the checker of a hold after its grant and before its release, so that an overlap
    which the checker sees is a real one."""

    numbers = itertools.count()

    def __init__(self, kind, path, checker):
        self.kind = kind
        # Ids travel as UTF-8, and the space would trip a peer that splits them.
        self.name = f"{kind.peer} {kind.recipe} №{next(self.numbers)}."
        self.checker = checker
        self.replies = queue.Queue()
        self.events = queue.Queue()
        self.process = process_of(kind.peer, kind.session)
        self.process.contenders[self.name] = self
        self.call("open", kind.recipe, path, kind.permits, kind.weight, kind.dialect)

    def take(self, inbox, what):
        try:
            return inbox.get(timeout=PATIENCE_SECONDS)
        except queue.Empty:
            raise AssertionError(f"{self.name} still waits for {what}") from None

    def reply(self):
        """The values of the next reply, or None if it is `busy`."""
        status, values = self.take(self.replies, "a reply")
        if status == "error":
            raise Refused(*values)
        return values if status == "ok" else None

    def call(self, *request):
        self.process.send(self.name, *request)
        return self.reply()

    def begin_acquire(self, timeout_ms=FOREVER):
        self.process.send(self.name, "acquire", timeout_ms)

    def finish_acquire(self):
        values = self.reply()
        if values is None:
            return False
        token = int(values[0]) if values else None
        try:
            self.checker.enter(self.name, self.kind.weight, self.kind.recipe == "read", token)
        except Violation:
            self.release()  # or those behind it would keep the test waiting
            raise
        return True

    def acquire(self, timeout_ms=FOREVER):
        self.begin_acquire(timeout_ms)
        return self.finish_acquire()

    def release(self):
        self.checker.leave(self.name)
        self.call("release")

    def downgrade(self):
        self.checker.downgrade(self.name)
        self.call("downgrade")

    def next_event(self):
        return self.take(self.events, "an event")

    def entries(self):
        """What zkl_list() gives."""
        return [Entry(*value.split(",", 4)) for value in self.call("list")]
