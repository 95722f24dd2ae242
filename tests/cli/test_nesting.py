"""A zklock inside the job of another."""

import os
import signal
import socket

from harness import SERVERS, SOURCE, Case

SHOW = "printenv ZKLOCK_TOKEN"


class Nesting(Case):
    def tokens(self, inner, outer="/lock"):
        return self.shell(f"zklock {outer} -c '{SHOW}; {inner} {SHOW}'").stdout.split()

    def test_a_wait_for_an_ancestor_fails_at_once(self):
        self.refused("zklock /lock zklock /lock true", 1, "enclosing", "--reenter")
        self.refused("zklock /lock zklock /other zklock -E 9 -s /lock/ true", 9, "enclosing")

    def test_reentry_keeps_the_token(self):
        respelled = f"env -u ZKLOCK_TOKEN -u ZKLOCK_PATH ZKLOCK_SERVERS={SERVERS}"
        for inner in (
            "zklock --reenter /lock",
            "zklock --reenter -s /lock/",
            "zklock --reenter -o /lock",
            "zklock /other zklock --reenter /lock zklock --reenter /lock",
            f"{respelled} zklock --reenter {self.chroot}/lock",
        ):
            outer_token, inner_token = self.tokens(inner)
            self.assertEqual(outer_token, inner_token, inner)
        self.assert_no_node()

    def test_reentry_shares_a_permit(self):
        outer, inner = self.tokens("zklock --reenter --permits 1 /lock", "--permits 1 /lock")
        self.assertEqual(outer, inner)
        self.refused("zklock --permits 2 /lock zklock --reenter /lock true", 78, "--permits")

    def test_shared_never_becomes_exclusive(self):
        self.refused("zklock -s /lock zklock --reenter /lock true", 1, "shared")
        self.refused("zklock -s /lock zklock --reenter -E 0 /lock echo ran", 0, "shared")
        self.refused("zklock -s /lock zklock /lock true", 1, "enclosing")

    def test_the_same_path_elsewhere_is_another_lock(self):
        control = f"{SOURCE}/scripts/zookeeper"
        other = self.shell(f"{control} start server --owner {os.getpid()}").stdout.strip()
        self.addCleanup(self.shell, f"{control} stop server")
        for servers in other + self.chroot, f"{SERVERS}{self.chroot}/elsewhere":
            inner = f"zklock --servers {servers}"
            self.shell(f"zklock /lock {inner} --reenter /lock {inner} -n -E 9 /lock true", 9)

    def test_an_enclosing_keeper_that_does_not_answer(self):
        inner = "zklock --reenter --connect-timeout 0.2 /lock echo ran"
        job = f"kill -STOP $PPID; {inner}; status=$?; kill -CONT $PPID; exit $status"
        self.refused(f"zklock /lock -c '{job}'", 76, "does not answer")

    def test_a_socket_that_only_has_an_ancestors_name_is_ignored(self):
        caller = self.start("hold caller; zklock --reenter /lock true; exit")
        with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as impostor:
            impostor.bind(f"\0zklock/1/{os.stat('/proc/self/ns/pid').st_ino}/{caller.pid}")
            impostor.listen()
            self.release(caller, "caller")
            impostor.setblocking(False)
            impostor.accept()[0].close()

    def test_the_environment_grants_nothing(self):
        self.holder()
        forged = {"ZKLOCK_PATH": "/lock", "ZKLOCK_TOKEN": self.await_file("holder")}
        self.shell("zklock --reenter -n /lock true", 1, forged)

    def test_a_reentered_command_keeps_the_lock_past_the_outer_one(self):
        for name, option in ("open", ""), ("closed", "-o"):
            inner = f"zklock --reenter {option} /lock hold {name} >/dev/null 2>&1 &"
            self.shell(f"zklock -o /lock -c '{inner} until [ -e {name} ]; do sleep 0.05; done'")
            self.shell("zklock -n /lock true", 1)
            self.touch(f"{name}.end")
            self.shell("zklock /lock true")

    def test_what_a_closed_reentry_leaves_running_does_not_keep_the_lock(self):
        daemon = "hold daemon >/dev/null 2>&1 & exit 3"
        self.shell(f"zklock -o /lock zklock --reenter -o /lock -c '{daemon}'", 3)
        self.await_file("daemon")
        self.shell("zklock -n /lock true")

    def test_a_closed_reentry_passes_signals_on(self):
        for number in signal.SIGTERM, signal.SIGINT:
            wrapper = self.start(f"zklock /lock zklock --reenter -o /lock hold {number}")
            self.await_file(str(number))
            wrapper.send_signal(number)
            self.finish(wrapper, -number if number == signal.SIGINT else 128 + number)

    def test_a_crowd_of_reentries_leaves_the_keeper_able_to_stop_them(self):
        reenter = "zklock --reenter /lock hold $i 2>>errors || echo $? >$i"
        crowd = f"for i in $(seq 36); do {reenter} & until [ -s $i ]; do sleep 0.02; done; done"
        wrapper = self.start(f"ulimit -n 40; zklock /lock -c '{crowd}; wait'")
        for number in range(1, 36):
            self.await_file(str(number))
        self.assertEqual(self.await_file("36"), "71")
        self.assertIn("ulimit -n", self.read("errors"))
        self.shell("zklock break /lock")
        self.finish(wrapper, 76)

    def test_a_job_that_is_being_stopped_cannot_reenter(self):
        late = "zklock --reenter /lock true; echo \\$? >late; exit"
        job = f"trap '{late}' TERM; echo ready >ready; sleep 600 & wait"
        wrapper = self.start(f'zklock --grace 7 /lock -c "{job}"')
        self.await_file("ready")
        self.shell("zklock break /lock")
        self.finish(wrapper, 76)
        self.assertEqual(self.read("late"), "76\n")
