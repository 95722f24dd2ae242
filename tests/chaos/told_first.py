"""Cuts a follower off from its leader but not from its clients, with stock server timing.

The follower goes on answering for 10 s, while the leader expires a session of 6 s and grants the
lock again. The holder must be told before that. kazoo, in the same place, shows the danger.
"""

import argparse
import logging
import random
import statistics
import sys
import threading
import time

from ensemble import CLIENT_PORT, Ensemble, wait_for
from fleet import Fleet
from history import NEVER, SECOND, now
from kazoo.client import KazooClient

SESSION_SECONDS = 6


class KazooPair:
    """A holder on the follower, and its successor on the leader."""

    def __init__(self, follower, leader, path):
        self.told = self.succeeded = None
        self.clients = [
            KazooClient(f"{server.address}:{CLIENT_PORT}", timeout=SESSION_SECONDS)
            for server in (follower, leader)
        ]
        for client in self.clients:
            client.start(timeout=60)
        holder, successor = self.clients
        holder.Lock(path).acquire()
        holder.add_listener(self.hear)
        threading.Thread(target=self.succeed, args=[successor.Lock(path)], daemon=True).start()

    def hear(self, _state):
        self.told = self.told or now()

    def succeed(self, lock):
        lock.acquire()
        self.succeeded = now()

    def warning(self):
        wait_for("kazoo's holder and successor", lambda: self.told and self.succeeded)
        return (self.succeeded - self.told) / SECOND

    def close(self):
        for client in self.clients:
            client.stop()
            client.close()


def measure(ensemble, path):
    """Returns by how many seconds our holder and kazoo's are told before the successor's grant."""
    leader, (follower, _) = ensemble.settle()
    session_ms = SESSION_SECONDS * 1000
    with Fleet(ensemble) as fleet:
        holder = fleet.start_steady(f"{path}/pinned", [follower], session_ms)
        holder.await_hold()
        successor = fleet.start_steady(f"{path}/pinned", [leader], session_ms)
        successor.await_queued()
        roamer = fleet.start_holder_at(follower, f"{path}/roaming", session_ms)
        kazoo = KazooPair(follower, leader, f"{path}/kazoo")

        # Past the lease that the handshake gave, and at any phase of heartbeats and ticks.
        time.sleep(SESSION_SECONDS / 2 + random.uniform(0, 2))
        if holder.holds()[0].lost != NEVER:
            sys.exit("the hold was lost before the cut")
        with follower.cut_from(leader):
            granted = successor.await_hold().granted
            kazoo_warning = kazoo.warning()
        kazoo.close()
        fleet.stop_and_judge()

        warning = (granted - holder.holds()[0].told) / SECOND
        fate = "kept" if roamer.holds()[0].lost == NEVER else "lost"
        print(
            f"told before the successor's grant: zklock {warning:+.2f} s, kazoo"
            f" {kazoo_warning:+.2f} s; a zklock holder that knows all servers {fate} its hold"
        )
        if warning <= 0:
            sys.exit("the holder was not told first")
        return warning, kazoo_warning


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1)
    rounds = parser.parse_args().rounds
    logging.getLogger("kazoo").setLevel(logging.CRITICAL)
    ensemble = Ensemble()
    results = [measure(ensemble, f"/told-first/{number}") for number in range(rounds)]
    for name, warnings in zip(["zklock", "kazoo"], zip(*results, strict=True), strict=True):
        print(
            f"{name}: least {min(warnings):+.2f} s, median {statistics.median(warnings):+.2f} s,"
            f" most {max(warnings):+.2f} s"
        )


if __name__ == "__main__":
    main()
