"""The job is dead before its successor starts."""

import fcntl
import os
import signal
import time
from pathlib import Path

from harness import SHORT_SESSION, SOURCE, Case, process_fields

# Only for tests in which the lease must run out. The others have the default's longer grace.
SHORT = f"--session-timeout {SHORT_SESSION}"


class Containment(Case):
    def contend(self, options="", job="stubborn"):
        """Starts a stubborn job, and its successor."""
        self.wrapper = self.start(f"ulimit -c 0; exec zklock {options} /lock {job}")
        self.next = self.successor()

    def expect(self, status, message="", warned=True):
        self.assertFalse(self.overlapped(self.next))
        self.assertIn(message, self.finish(self.wrapper, status).stderr)
        if warned:
            self.assertIn("term", self.lines("log"))

    def test_the_check_sees_a_job_that_outlives_its_lock(self):
        self.contend("-o", "-c 'stubborn >/dev/null 2>&1 & hold holder'")
        self.touch("holder.end")
        self.eventually(lambda: self.next.poll() is not None and self.lines("log")[-1] == "old")
        self.assertTrue(self.overlapped(self.next))

    def test_cut_off(self):
        relay, servers = self.relay()
        self.contend(f"{SHORT} {servers}")
        relay.passing.clear()
        # No message is asked for: on a busy machine the backstop may get in before the keeper.
        self.expect(76)

    def test_cut_off_with_a_job_that_obeys(self):
        relay, servers = self.relay()
        wrapper = self.holder(f"{servers} --session-timeout 20 --grace 4")
        relay.passing.clear()
        self.assertIn("did not renew", self.finish(wrapper, 76).stderr)

    def test_cut_off_after_the_front_has_returned(self):
        relay, servers = self.relay()
        self.contend(f"{SHORT} {servers}", "-c 'stubborn >/dev/null 2>&1 &'")
        self.eventually(lambda: self.wrapper.poll() is not None)
        relay.passing.clear()
        self.expect(0)

    def test_front_killed(self):
        self.contend()
        self.wrapper.kill()
        self.expect(-signal.SIGKILL)

    def test_process_group_killed(self):
        self.contend()
        os.killpg(self.wrapper.pid, signal.SIGKILL)
        self.expect(-signal.SIGKILL)

    def test_a_group_signal_that_the_command_obeys_before_the_front_has_relayed_it(self):
        job = "trap 'exit 3' TERM; stubborn >/dev/null 2>&1 & wait"
        self.contend("-o", f'-c "{job}"')
        self.wrapper.send_signal(signal.SIGSTOP)
        os.killpg(self.wrapper.pid, signal.SIGTERM)
        self.expect(3)

    def test_keeper_killed(self):
        self.contend(SHORT)
        os.kill(self.keeper(), signal.SIGKILL)
        self.expect(76, "keeper", warned=False)

    def test_keeper_killed_while_the_front_is_suspended(self):
        self.contend(SHORT)
        os.killpg(self.wrapper.pid, signal.SIGSTOP)
        os.kill(self.keeper(), signal.SIGKILL)
        self.expect(76, "keeper", warned=False)

    def test_keeper_stopped(self):
        self.contend(SHORT)
        os.kill(self.keeper(), signal.SIGSTOP)
        self.expect(76)

    def test_both_stopped(self):
        self.contend(SHORT)
        self.wrapper.send_signal(signal.SIGSTOP)
        os.kill(self.keeper(), signal.SIGSTOP)
        self.expect(76)

    def test_keeper_that_cannot_be_continued(self):
        self.contend(SHORT)
        seize = "ctypes.CDLL(None).ptrace(16, int(sys.argv[1]), 0, 0)"
        trace = f"import ctypes, sys, time; print({seize}, flush=True); time.sleep({SHORT_SESSION})"
        tracer = self.start(f"/usr/bin/python3 -c '{trace}' {self.keeper()}")
        if tracer.stdout.readline() != "0\n":
            self.skipTest("ptrace is not allowed")
        self.expect(76, "keeper", warned=False)

    def test_server_paused(self):
        control = f"{SOURCE}/scripts/zookeeper"
        start = f"{control} start server --tick 200 --owner {os.getpid()}"
        self.environment["ZKLOCK_SERVERS"] = self.shell(start).stdout.strip()
        self.addCleanup(self.shell, f"{control} stop server")
        self.contend(SHORT)
        self.shell(f"{control} pause server")
        time.sleep(SHORT_SESSION + 1)
        self.shell(f"{control} resume server")
        self.expect(76)

    def test_hangup(self):
        self.contend()
        self.wrapper.send_signal(signal.SIGHUP)
        self.expect(128 + signal.SIGHUP)

    def test_quit(self):
        self.contend()
        self.wrapper.send_signal(signal.SIGQUIT)
        self.expect(128 + signal.SIGQUIT)

    def test_terminate_the_keeper(self):
        self.contend()
        os.kill(self.keeper(), signal.SIGTERM)
        self.expect(128 + signal.SIGTERM)

    def test_broken(self):
        self.contend()
        self.shell("zklock break /lock")
        self.expect(76, "on request")

    def test_max_hold(self):
        self.holder()
        self.wrapper = self.waiter("zklock --max-hold 3 --grace 0.5 /lock stubborn")
        self.next = self.waiter("zklock /lock -c 'echo new >>log; sleep 0.3'")
        self.touch("holder.end")
        # The limit may come before the job is ready to note a TERM.
        self.expect(124, "--max-hold", warned=False)

    def test_a_job_that_keeps_forking(self):
        hop = 'trap "" TERM; [ -e bin ] && echo old >>log && sleep 0.01 && { setsid hop & }'
        self.install("hop", f"#!/bin/sh\n{hop}\n")
        self.contend(job="-c 'hop; hop; hop; hold holder'")
        self.shell("zklock break /lock")
        self.expect(76, warned=False)

    def test_a_deleted_node_ends_the_job(self):
        wrapper = self.start("zklock /lock stubborn")
        self.await_file("log")
        self.session().delete(f"{self.chroot}/lock/{self.status()[0]['node']}")
        self.assertIn("deleted", self.finish(wrapper, 76).stderr)
        log = self.read("log")
        time.sleep(0.3)
        self.assertEqual(self.read("log"), log)

    def test_a_loss_during_the_grace_replaces_the_status(self):
        wrapper = self.start("zklock --grace 7.5 /lock stubborn")
        self.await_file("log")
        session, node = self.session(), self.status()[0]["node"]
        wrapper.terminate()
        self.eventually(lambda: "term" in self.lines("log"))
        session.delete(f"{self.chroot}/lock/{node}")
        self.assertIn("deleted", self.finish(wrapper, 76).stderr)

    def test_a_grant_that_is_seen_too_late_starts_nothing(self):
        relay, servers = self.relay()
        first = self.holder()
        reading, writing = os.pipe()
        with open(reading, "rb", buffering=0) as errors:
            # The keeper blocks on this full pipe when it says whom it waits for.
            os.write(writing, bytes(fcntl.fcntl(writing, fcntl.F_GETPIPE_SZ)))
            late = self.start(f"zklock --verbose {SHORT} {servers} /lock touch ran", stderr=writing)
            os.close(writing)
            self.eventually(lambda: len(self.status()) == 2)
            sleeping_in = Path(f"/proc/{self.status()[1]['pid']}/wchan")
            self.require("sleep 1 & sleep 0.5; grep -q sleep /proc/$!/wchan", "no wchan in /proc")
            self.eventually(lambda: "pipe" in sleeping_in.read_text())
            self.release(first)
            self.eventually(lambda: self.status()[0]["since_ms"] > self.status()[0]["queued_ms"])
            relay.passing.clear()
            self.shell("zklock /lock true")
            relay.passing.set()
            errors.read(fcntl.fcntl(reading, fcntl.F_GETPIPE_SZ))
            self.finish(late, 75)
        self.shell("test ! -e ran")

    def test_both_killed_ends_the_command(self):
        wrapper = self.start("zklock /lock -c 'echo $$ >command; exec hold holder'")
        command = self.await_file("command")
        keeper = self.keeper()
        os.kill(keeper, signal.SIGSTOP)
        wrapper.kill()
        os.kill(keeper, signal.SIGKILL)
        self.eventually(lambda: not process_fields(command))

    def test_the_callers_other_children_are_spared(self):
        wrapper = self.start("hold other >/dev/null 2>&1 & echo $! >pid; exec zklock /lock hold h")
        self.await_file("h")
        os.kill(self.keeper(), signal.SIGKILL)
        self.finish(wrapper, 76)
        self.assertTrue(process_fields(self.await_file("pid")))

    def test_a_job_may_use_its_grace(self):
        job = "trap 'sleep 0.5; echo tidy >done; exit' TERM; echo >ready; sleep 600 & wait"
        wrapper = self.start(f'zklock --grace 7 /lock -c "{job}"')
        self.eventually(lambda: self.read("ready"))
        self.shell("zklock break /lock")
        self.assertEqual(self.read("done"), "tidy\n")
        self.finish(wrapper, 76)

    def test_a_short_outage_stops_nothing(self):
        relay, servers = self.relay()
        session = 24
        wrapper = self.holder(f"{servers} --session-timeout {session}")
        relay.passing.clear()
        self.eventually(relay.holding_back.is_set)
        time.sleep(session / 12)
        relay.passing.set()
        time.sleep(session)
        self.assertEqual(self.release(wrapper).stderr, "")
