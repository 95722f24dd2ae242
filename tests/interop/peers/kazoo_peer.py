"""kazoo behind the line protocol that driver.py describes."""

import os
import sys
import threading

from kazoo.client import KazooClient
from kazoo.exceptions import LockTimeout


class Campaign:
    """Gives Election, which leads for as long as a function runs, the calls of a lock."""

    def __init__(self, election):
        self.election = election
        self.contenders = election.contenders
        self.elected = threading.Semaphore(0)
        self.resigned = threading.Semaphore(0)

    def lead(self):
        self.elected.release()
        self.resigned.acquire()

    def acquire(self, blocking, timeout):
        self.thread = threading.Thread(target=self.election.run, args=[self.lead], daemon=True)
        self.thread.start()
        return self.elected.acquire(blocking, timeout)

    def release(self):
        self.resigned.release()
        self.thread.join()


class Contender:
    def __init__(self, client, name):
        self.client = client
        self.name = name

    def open(self, recipe, path, permits, _weight, _dialect):
        self.lock = {
            "mutex": self.client.Lock,
            "read": self.client.ReadLock,
            "write": self.client.WriteLock,
            "semaphore": lambda *names: self.client.Semaphore(*names, int(permits)),
            "election": lambda *names: Campaign(self.client.Election(*names)),
        }[recipe](path, self.name)
        self.participants = getattr(self.lock, "contenders", None) or self.lock.lease_holders
        return ["ok"]

    def acquire(self, timeout_ms):
        seconds = int(timeout_ms) / 1000
        try:
            held = self.lock.acquire(seconds != 0, seconds if seconds > 0 else None)
        except LockTimeout:
            held = False
        return ["ok" if held else "busy"]

    def release(self):
        self.lock.release()
        return ["ok"]

    def list(self):
        return ["ok", *self.participants()]

    def leader(self):
        return ["ok", self.participants()[0]]

    def serve(self, verb, *arguments):
        try:
            reply = getattr(self, verb)(*arguments)
        except Exception as error:  # noqa: BLE001 - the test decides whether it was expected
            reply = ["error", "0", repr(error)]
        line = "\t".join([self.name, *reply]).replace("\n", " ")
        os.write(sys.stdout.fileno(), f"{line}\n".encode())


def main():
    client = KazooClient(os.environ["ZKLOCK_SERVERS"], timeout=30)
    client.start(timeout=60)
    contenders = {}
    for line in sys.stdin:
        name, *request = line.rstrip("\n").split("\t")
        contender = contenders.setdefault(name, Contender(client, name))
        threading.Thread(target=contender.serve, args=request, daemon=True).start()
    client.stop()


if __name__ == "__main__":
    main()
