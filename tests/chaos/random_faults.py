"""Strikes random faults while workers contend for every kind of lock, then checks the history.

Meant for a tick of 500 ms: ZooKeeper's stock timing at four times the speed.
"""

import argparse
import math
import random
import sys
import time
from collections import Counter
from contextlib import ExitStack, contextmanager

import history
from ensemble import Ensemble, wait_for
from fleet import AN_HOUR_MS, Fleet

# Two threads of each worker share BUSY_PATH, so that holds are also handed over locally.
BUSY_PATH = "/chaos/busy"
THREADS = [
    f"mutex:40:{BUSY_PATH}",
    f"mutex:40:{BUSY_PATH}",
    "mutex:3000:/chaos/slow",
    "mutex:600:/chaos/brisk",
    "rwlock:1500:/chaos/rwlock",
    "semaphore:2500:/chaos/semaphore",
]

# A follower without a leader goes on answering for 2.5 s, which outlasts the shortest session.
SHORT_SESSION_MS = 1500
ROAMING_SESSIONS_MS = [SHORT_SESSION_MS, 3000]
FAULT_SECONDS = (0.2, 3.5)


class Faults:
    """Each fault is a context manager, and heals at the end of its block."""

    def __init__(self, fleet, chance):
        self.fleet = fleet
        self.ensemble = fleet.ensemble
        self.chance = chance

    def kill_leader(self):
        leader, _ = self.ensemble.settle()
        return leader.down("KILL")

    def pause_leader(self):
        leader, _ = self.ensemble.settle()
        return leader.paused()

    @contextmanager
    def restart_in_turn(self):
        self.ensemble.restart_in_turn()
        yield

    def cut_follower_from_leader(self):
        leader, followers = self.ensemble.settle()
        return self.chance.choice(followers).cut_from(leader)

    def cut_leader_from_quorum(self):
        leader, followers = self.ensemble.settle()
        return leader.cut_from(*followers)

    def black_hole_server(self):
        return self.chance.choice(self.ensemble.servers).silent()

    @contextmanager
    def cut_off_client(self):
        worker = self.chance.choice(self.fleet.living())
        with ExitStack() as rules:
            for server in self.ensemble.servers:
                rules.enter_context(server.deaf_to(worker.port))
            yield

    def stop_client(self):
        return self.chance.choice(self.fleet.living()).stopped()

    @contextmanager
    def kill_client(self):
        worker = self.chance.choice(self.fleet.living())
        worker.kill()
        yield
        self.fleet.start(*worker.settings)

    def deal(self, count):
        """Every kind comes once before any comes again."""
        kinds = [
            self.kill_leader,
            self.pause_leader,
            self.restart_in_turn,
            self.cut_follower_from_leader,
            self.cut_leader_from_quorum,
            self.black_hole_server,
            self.cut_off_client,
            self.stop_client,
            self.kill_client,
        ]
        for number in range(count):
            if number % len(kinds) == 0:
                self.chance.shuffle(kinds)
            yield kinds[number % len(kinds)]

    def strike(self, fault):
        """One fault in four has a stopped or killed client on top of it."""
        seconds = self.chance.uniform(*FAULT_SECONDS)
        with fault(), ExitStack() as extra:
            if self.chance.random() < 0.25:
                extra.enter_context(self.chance.choice([self.stop_client, self.kill_client])())
            time.sleep(seconds)


def await_recovery(fleet):
    fleet.ensemble.settle()
    before = fleet.store.counters[BUSY_PATH]
    fleet.await_progress("the counter to move", lambda: fleet.store.counters[BUSY_PATH] > before)
    for worker in fleet.living():
        if worker.process.poll() is not None:
            sys.exit(f"{worker} has died")


def await_grants_to_all(fleet):
    """Nothing may be stuck: every worker and every lock has a grant from now on."""
    start = history.now()
    expected = {thread.split(":")[2] for thread in THREADS} | set(fleet.living())

    def served():
        return {
            party
            for worker in fleet.living()
            for hold in worker.holds()
            if hold.granted > start
            for party in (worker, hold.path)
        }

    fleet.await_progress("a grant to every worker and on every lock", lambda: served() == expected)


def run(ensemble, count, seed, minutes):
    deadline = time.monotonic() + minutes * 60
    with Fleet(ensemble, seed) as fleet:
        # A worker that knows one server cannot flee from it, and has only its lease to go by.
        for server in ensemble.servers:
            fleet.start("cycling", [server], SHORT_SESSION_MS, THREADS)
        for session_ms in ROAMING_SESSIONS_MS:
            fleet.start("cycling", ensemble.servers, session_ms, THREADS)
        await_recovery(fleet)

        faults = Faults(fleet, random.Random(seed))
        struck = Counter()
        for number, fault in enumerate(faults.deal(count), 1):
            print(f"{history.now() / history.SECOND:.3f} fault {number}: {fault.__name__}")
            faults.strike(fault)
            struck[fault.__name__] += 1
            await_recovery(fleet)
            if time.monotonic() > deadline:
                break

        await_grants_to_all(fleet)
        fleet.stop_and_judge()
        report(fleet, struck)


def report(fleet, struck):
    holds = fleet.holds()
    lost = sum(hold.lost < hold.released for hold in holds)
    print(f"{struck.total()} faults:", ", ".join(f"{n} {kind}" for kind, n in struck.items()))
    print(f"{len(holds)} holds by {len(fleet.workers)} processes, {lost} of them lost")
    print(f"{len(fleet.store.writes)} updates, {fleet.store.refusals} stale requests refused")
    print("no overlap, tokens rise, no loss taken back, no lost update, no node left")


def show_that_the_checker_can_fail(ensemble):
    """A worker that ignores zkl_check is stopped until its successor has the lock."""
    with Fleet(ensemble) as fleet:
        path = "/chaos/control"
        threads = [f"mutex:{AN_HOUR_MS}:{path}"]
        reckless = fleet.start("reckless", ensemble.servers, SHORT_SESSION_MS, threads)
        reckless.await_hold()
        with reckless.stopped():
            token = fleet.start_steady(path, ensemble.servers).await_hold().token
            wait_for("the successor's read", lambda: fleet.store.highest_tokens[path] == token)
        fleet.stop()
        if not any(breach.startswith("overlap") for breach in fleet.breaches()):
            sys.exit("the checker missed the overlap of a reckless worker")
        if fleet.store.refusals == 0:
            sys.exit("the store took a stale token")
        print("control: a worker that ignores zkl_check is caught, and its write refused")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=9)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--minutes", type=float, default=math.inf, help="stop early after this")
    arguments = parser.parse_args()
    ensemble = Ensemble()
    show_that_the_checker_can_fail(ensemble)
    run(ensemble, arguments.faults, arguments.seed, arguments.minutes)


if __name__ == "__main__":
    main()
