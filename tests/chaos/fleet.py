"""Runs workers (worker.c) against the ensemble, and judges their history."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import checker
import history
from ensemble import PATIENCE_SECONDS, PRIVATE_PORTS, wait_for
from store import Store

DEFAULT_SESSION = 0
AN_HOUR_MS = 3_600_000
STALL_SECONDS = 20


class VoidRoundError(Exception):
    """ZooKeeper has itself failed in a way that no promise covers. See the script `run`."""


class Worker:
    def __init__(self, fleet, number, habit, servers, session_ms, threads):
        self.settings = habit, servers, session_ms, threads
        self.name = f"worker{number}"
        self.port = PRIVATE_PORTS[number]
        self.record = fleet.directory / f"{self.name}.history"
        self.log = self.record.with_suffix(".log")
        self.killed = False
        command = [
            os.environ["ZKLOCK_CHAOS_WORKER"],
            habit,
            ",".join(f"{server.address}:{self.port}" for server in servers),
            str(session_ms),
            fleet.store_address,
            str(fleet.seed + number * len(threads)),
            *threads,
        ]
        with self.record.open("a") as record, self.log.open("a") as log:
            self.process = subprocess.Popen(command, stdout=record, stderr=log)

    def __str__(self):
        return self.name

    def holds(self):
        return history.parse(self.name, self.record.read_text())

    def await_hold(self):
        wait_for(f"a grant to {self}", lambda: any(hold.promised for hold in self.holds()))
        return self.holds()[0]

    def await_queued(self):
        wait_for(f"{self} to queue", lambda: "queued" in self.record.read_text())

    def kill(self):
        self.killed = self.killed or self.process.poll() is None
        self.process.kill()
        self.process.wait()

    @contextmanager
    def stopped(self):
        self.process.send_signal(signal.SIGSTOP)
        yield
        self.process.send_signal(signal.SIGCONT)


class Fleet:
    """A context manager. A failure leaves the histories, the logs and the servers' state."""

    def __init__(self, ensemble, seed=0):
        self.ensemble = ensemble
        self.seed = seed
        self.workers = []
        self.directory = Path(tempfile.mkdtemp(prefix="zklock-chaos-"))
        self.store = Store()
        self.store_address = self.directory / "store"
        self.store.serve(self.store_address)

    def __enter__(self):
        return self

    def __exit__(self, _kind, failure, _traceback):
        if isinstance(failure, TimeoutError) and (disputed := self.ensemble.lasting_disputes()):
            failure = VoidRoundError(f"ZooKeeper's servers disagree on {' '.join(disputed)}")
        if failure:
            for server in self.ensemble.servers:
                (self.directory / f"{server}.state").write_text(server.state())
        for worker in self.workers:
            worker.kill()
        if not failure:
            shutil.rmtree(self.directory)
            return
        print(f"The histories, logs and server states are in {self.directory}", file=sys.stderr)
        if isinstance(failure, VoidRoundError):
            self.require_no_breach()
            print(f"No breach, but {failure}", file=sys.stderr)
            sys.exit(os.EX_TEMPFAIL)

    def await_progress(self, what, condition):
        """Nobody need wait long for servers that disagree."""
        try:
            wait_for(what, condition, STALL_SECONDS)
        except TimeoutError:
            if self.ensemble.lasting_disputes():
                raise
            wait_for(what, condition)

    def start(self, habit, servers, session_ms, threads):
        self.workers.append(Worker(self, len(self.workers), habit, servers, session_ms, threads))
        return self.workers[-1]

    def start_steady(self, path, servers, session_ms=DEFAULT_SESSION):
        return self.start("steady", servers, session_ms, [f"mutex:{AN_HOUR_MS}:{path}"])

    def start_holder_at(self, server, path, session_ms=DEFAULT_SESSION):
        """A holder that knows every server, and is connected to this one."""
        with ExitStack() as rules:
            for other in self.ensemble.others(server):
                rules.enter_context(other.refusing([PRIVATE_PORTS[len(self.workers)]]))
            worker = self.start_steady(path, self.ensemble.servers, session_ms)
            worker.await_hold()
        return worker

    def living(self):
        return [worker for worker in self.workers if not worker.killed]

    def holds(self):
        return [hold for worker in self.workers for hold in worker.holds()]

    def stop(self):
        for worker in self.living():
            worker.process.terminate()
        for worker in self.living():
            if status := worker.process.wait(PATIENCE_SECONDS):
                sys.exit(f"{worker} ended with status {status}")

    def breaches(self):
        return checker.breaches(self.holds(), self.store.writes)

    def require_no_breach(self):
        if breaches := self.breaches():
            sys.exit("\n".join([*breaches[:20], f"{len(breaches)} breaches"]))

    def stop_and_judge(self):
        self.stop()
        self.require_no_breach()
        self.await_progress(
            "the last node to go",
            lambda: all(server.metric("ephemerals_count") == 0 for server in self.ensemble.servers),
        )
