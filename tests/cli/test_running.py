"""Taking the lock, and what the command inherits."""

import os
import signal
import time

from harness import SHORT_SESSION, Case, process_fields


class Turns(Case):
    def test_twelve_processes_increment_a_file_ten_times_each(self):
        self.shell("echo 0 >counter")
        increment = 'read n <counter; echo $((n + 1)) >counter; echo "$ZKLOCK_TOKEN" >>tokens'
        loop = f"for i in $(seq 10); do zklock /lock -c '{increment}' || exit; done"
        for process in [self.start(loop) for _ in range(12)]:
            result = self.finish(process)
            self.assertEqual(result.stdout + result.stderr, "")
        self.assertEqual(self.read("counter"), "120\n")
        tokens = [int(token) for token in self.lines("tokens")]
        self.assertEqual(tokens, sorted(set(tokens)))
        self.assertEqual(len(tokens), 120)
        self.assert_no_node()

    def test_a_wait_longer_than_the_session_lasts_its_full_length(self):
        self.holder()
        began = time.monotonic()
        wait = SHORT_SESSION + 2
        self.shell(f"zklock --session-timeout {SHORT_SESSION} -w {wait} /lock true", 1)
        self.assertGreaterEqual(time.monotonic() - began, wait)
        self.assertEqual(len(self.status()), 1)

    def test_a_short_wait_on_a_slow_link_gets_the_servers_answer(self):
        relay, servers = self.relay()
        relay.delay = 0.25
        self.holder()
        for wait in 0.01, 0.4:
            self.shell(f"zklock {servers} -w {wait} /lock true", 1)

    def test_a_waiter_sleeps(self):
        self.holder()
        waiter = self.waiter("zklock /lock true")
        processes = waiter.pid, self.status()[1]["pid"]

        def ticks():
            return sum(int(field) for pid in processes for field in process_fields(pid)[11:13])

        before = ticks()
        time.sleep(3)
        # A loop that never sleeps would get up to 300.
        self.assertLess(ticks() - before, 30)

    def test_a_signal_ends_a_wait_and_leaves_no_node(self):
        self.holder()
        for number, status in (signal.SIGTERM, 143), (signal.SIGINT, -2), (signal.SIGKILL, -9):
            waiter = self.waiter("zklock /lock touch ran")
            waiter.send_signal(number)
            self.finish(waiter, status)
            self.eventually(lambda: len(self.status()) == 1)
        self.shell("test ! -e ran")

    def test_a_command_that_is_killed_before_its_turn_gives_the_lock_back(self):
        holder = self.holder()
        waiter = self.waiter("zklock /lock touch ran")
        command = int(self.shell(f"pgrep --parent {self.status()[1]['pid']}").stdout)
        os.kill(command, signal.SIGKILL)
        self.eventually(lambda: not process_fields(command))
        self.release(holder)
        self.finish(waiter, 128 + signal.SIGKILL)
        self.shell("test ! -e ran")
        self.assert_no_node()

    def test_a_signal_ends_the_wait_for_a_server(self):
        relay, servers = self.relay()
        relay.passing.clear()
        waiter = self.start(f"zklock {servers} --connect-timeout 1h /lock true")
        self.eventually(relay.holding_back.is_set)
        waiter.terminate()
        self.finish(waiter, 128 + signal.SIGTERM)

    def test_a_semaphore_admits_its_permits(self):
        first = self.holder("--permits 2", "first")
        self.holder("--permits 2", "second")
        self.shell("zklock --permits 2 -n /lock true", 1)
        self.refused("zklock --permits 3 -n /lock true", 78, "--permits")
        self.refused("zklock -n /lock true", 78, "--permits")
        third = self.waiter("zklock --permits 2 /lock true")
        self.release(first, "first")
        self.finish(third)

    def test_dialects_choose_the_names_of_nodes(self):
        names = {
            "": r"^_c_.{36}-lock-\d{10}$",
            "-s": r"^_c_.{36}-read-lock-\d{10}$",
            "--dialect curator-rw": r"__WRIT__\d{10}$",
            "--dialect kazoo -s": r"^.{32}__rlock__\d{10}$",
        }
        for index, (options, pattern) in enumerate(names.items()):
            self.holder(options, f"holder{index}", f"/lock{index}")
            self.assertRegex(self.session().children(f"{self.chroot}/lock{index}")[0], pattern)

    def test_a_peer_that_cannot_see_us_is_refused(self):
        self.session().create(f"{self.chroot}/lock/{'a' * 32}__lock__")
        self.refused("zklock /lock true", 78, "kazoo", "--dialect")
        self.shell("zklock --dialect kazoo -n /lock true", 1)


class Inheritance(Case):
    def same_with_and_without(self, template):
        self.assertEqual(
            self.shell(template.format("zklock -o /lock")).stdout,
            self.shell(template.format("env")).stdout,
        )

    def test_the_environment_gains_the_path_and_the_token(self):
        plain = set(self.shell("env -u _ env").stdout.splitlines())
        locked = set(self.shell("env -u _ zklock /lock env").stdout.splitlines())
        self.assertLess(plain, locked)
        self.assertRegex(" ".join(sorted(locked - plain)), r"^ZKLOCK_PATH=/lock ZKLOCK_TOKEN=\d+$")

    def test_a_path_is_taken_as_people_type_it(self):
        shown = self.shell("zklock $' //a//b/ \\r' printenv ZKLOCK_PATH").stdout
        self.assertEqual(shown, "/a/b\n")

    def test_descriptors_are_the_callers(self):
        self.same_with_and_without("{} ls /proc/self/fd 7</dev/null")
        self.same_with_and_without("{} sh -c 'test -e /proc/$$/fd/0; echo $?' <&- 2>&-")

    def test_the_only_other_descriptor_is_a_pipe(self):
        listing = self.shell(
            "zklock /lock find /proc/self/fd/ -type l -name '??' -printf '%f %l'"
        ).stdout
        self.assertRegex(listing, r"^1\d pipe:\[\d+\]$")
        self.assertNotIn("socket", self.shell("zklock /lock ls -l /proc/self/fd/").stdout)

    def test_the_signal_mask_and_dispositions_are_the_callers(self):
        show = "{} grep -E '^Sig(Blk|Ign)' /proc/self/status"
        self.same_with_and_without(show)
        self.same_with_and_without(f"env --ignore-signal=HUP,CHLD,PIPE --block-signal=USR1 {show}")

    def test_the_process_group_is_the_callers(self):
        groups = self.shell("echo $$; zklock /lock cut -d ' ' -f 5 /proc/self/stat").stdout.split()
        self.assertEqual(groups[0], groups[1])

    def test_arguments_are_never_published(self):
        self.start("zklock --label nightly /lock hold holder hunter2")
        self.await_file("holder")
        [entry] = self.status()
        self.assertEqual(entry["label"], "nightly")
        self.assertNotIn("hunter2", str(entry))

    def test_a_keeper_that_lingers_holds_none_of_the_callers_pipes(self):
        self.shell("zklock /lock -c 'hold holder >/dev/null 2>&1 7>&- &' 7>&1")
        self.await_file("holder")
        self.shell("zklock -n /lock true", 1)
        self.touch("holder.end")
        self.shell("zklock /lock true")


class Signals(Case):
    def test_a_signal_to_the_wrapper_reaches_the_command_once(self):
        self.install(
            "daemon",
            "#!/bin/sh\n"
            "trap 'echo hup >>got' HUP; trap 'echo usr1 >>got' USR1; trap 'exit 7' TERM\n"
            "echo ready >>got; while [ -e got ]; do sleep 0.05; done\n",
        )
        wrapper = self.start("zklock /lock daemon")
        for count, number in enumerate((signal.SIGHUP, signal.SIGUSR1, signal.SIGTERM), 1):
            self.eventually(lambda count=count: len(self.lines("got")) == count)
            wrapper.send_signal(number)
        self.finish(wrapper, 7)
        self.assertEqual(self.lines("got"), ["ready", "hup", "usr1"])

    def test_a_signal_that_the_caller_ignores_stays_ignored(self):
        self.holder()
        waiter = self.waiter("nohup zklock /lock true")
        waiter.send_signal(signal.SIGHUP)
        self.touch("holder.end")
        self.finish(waiter)
