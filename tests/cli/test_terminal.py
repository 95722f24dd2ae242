"""Job control, under an interactive shell on a pseudo-terminal."""

import os
import re
import select
import time

from harness import SHORT_SESSION, Case


class Terminal(Case):
    def setUp(self):
        super().setUp()
        self.terminal, far_end = os.openpty()
        self.addCleanup(os.close, self.terminal)
        self.screen = ""
        self.bash = self.start(
            "PS1='prompt> ' TERM=dumb HISTFILE= exec setsid --ctty bash --norc --noediting -i",
            stdin=far_end,
            stdout=far_end,
            stderr=far_end,
            start_new_session=False,
        )
        os.close(far_end)
        self.see("prompt> ")

    def type(self, text):
        os.write(self.terminal, text.encode())

    def see(self, pattern):
        """Waits for the pattern, and forgets the screen up to it."""

        def look():
            while select.select([self.terminal], [], [], 0)[0]:
                self.screen += os.read(self.terminal, 4096).decode()
            return re.search(pattern, self.screen)

        try:
            match = self.eventually(look)
        except AssertionError:
            self.fail(f"no {pattern!r} in {self.screen!r}")
        self.screen = self.screen[match.end() :]

    def see_status(self, status):
        self.see("prompt> ")
        self.type("echo status=$?\n")
        self.see(rf"status={status}\r")

    def test_reading_input(self):
        self.type("zklock /lock -c 'echo >ready; read line; echo got-$line'\n")
        self.eventually(lambda: self.read("ready"))
        self.type("hello\n")
        self.see("got-hello")
        self.see_status(0)

    def test_a_pipeline_whose_ends_both_use_the_terminal(self):
        self.type("zklock /lock head -n 1 | { tr a-z A-Z; read more </dev/tty; echo got-$more; }\n")
        self.type("first\n")
        self.see("FIRST")
        self.type("second\n")
        self.see("got-second")
        self.see_status(0)

    def test_control_c_ends_the_job_and_the_callers_loop(self):
        self.type("bash -c 'for i in 1 2; do zklock --grace 0.2 /lock stubborn; done'\n")
        successor = self.successor()
        self.type("\x03")
        self.see_status(130)
        self.assertFalse(self.overlapped(successor))

    def test_control_c_reaches_the_command_once(self):
        job = "trap 'echo int >>got' INT; echo ready >>got; until [ -e end ]; do sleep 0.05; done"
        self.type(f'zklock /lock -c "{job}"\n')
        self.await_file("got")
        self.type("\x03")
        self.eventually(lambda: "int" in self.lines("got"))
        time.sleep(0.5)
        self.touch("end")
        self.see_status(0)
        self.assertEqual(self.lines("got"), ["ready", "int"])

    def test_control_z_keeps_the_lock_until_fg(self):
        job = "echo >ready; read line; echo got-$line"
        self.type(f"zklock --session-timeout {SHORT_SESSION} /lock -c '{job}'\n")
        self.eventually(lambda: self.read("ready"))
        self.type("\x1a")
        self.see(r"(?s)Stopped.*prompt> ")
        self.shell(f"zklock -w {SHORT_SESSION + 1} /lock true", 1)
        self.type("fg\n")
        self.see("zklock --session")
        self.type("again\n")
        self.see("got-again")
        self.see_status(0)
        self.assert_no_node()

    def test_a_wait_shows_the_holder_and_the_place(self):
        self.holder("--label 'release 41'")
        self.waiter("zklock /lock true")
        self.type("zklock /lock true\n")
        self.see(r"waiting for /lock, number 2 in the queue; held for .* \(release 41\)")
        self.type("\x03")
        self.see_status(130)
        self.assertEqual(len(self.status()), 2)

    def test_a_hangup_reaches_a_command_under_the_session_leader(self):
        self.type("exec zklock --grace 0.2 /lock stubborn\n")
        successor = self.successor()
        with open(os.devnull) as nothing:
            os.dup2(nothing.fileno(), self.terminal, inheritable=False)
        self.assertFalse(self.overlapped(successor))
