"""Every mistake gets one line that names the cause and the mend, and its exit status."""

import os
import re
import socket

from harness import SOURCE, Case

MISTAKES = [
    ("", 64, "path is missing"),
    ("./lock true", 64, "slash"),
    ("stats /lock", 64, "status"),
    ("/lock", 64, "command is missing"),
    ("/lock --", 64, "command is missing"),
    ("/lock -n true", 64, "put -n before /lock"),
    ("/lock -c", 64, "exactly one"),
    ("-c true /lock", 64, "after the path"),
    ("/a/../b true", 64, "'..'"),
    ("$'/a\\e[2J\\nb' true", 64, "U+001B"),
    ("-F /lock true", 64, "session alive"),
    ("-u /lock true", 64, "session alive"),
    ("-n 9", 64, "session alive"),
    ("-E 600 /lock true", 64, "0 to 255"),
    ("-E 1x /lock true", 64, "whole number"),
    ("-E '' /lock true", 64, "whole number"),
    ("break --token 99999999999999999999 /lock", 64, "whole number"),
    ("-q /lock true", 64, "no option -q"),
    ("--close=yes /lock true", 64, "takes no value"),
    ("--wait", 64, "needs a value"),
    ("--max-hold 0 /lock true", 64, "--max-hold"),
    ("--session-timeout 1ms /lock true", 64, "session timeout"),
    ("--grace 1m /lock true", 78, "--session-timeout"),
    ("--permits 0 /lock true", 64, "from 1"),
    ("--permits 2 -s /lock true", 64, "not both"),
    ("--dialect redis /lock true", 64, "kazoo"),
    ("--label $'a\\nb' /lock true", 64, "label"),
    ("--every 1h /lock true", 64, "zklock once"),
    ("once /lock true", 64, "--every or --key"),
    ("once --every 1h --key a /lock true", 64, "--every or --key"),
    ("once --key '' /lock true", 64, "empty"),
    ("once --key a --offset 1h /lock true", 64, "--offset"),
    ("once -s --key a /lock true", 64, "--shared"),
    ("status", 64, "path is missing"),
    ("status /a /b", 64, "one path"),
    ("status --json --prometheus /lock", 64, "one of them"),
    ("status /lock >/dev/full", 71, "No space"),
    ("--help >/dev/full", 71, "No space"),
    ("--version >/dev/full", 71, "No space"),
    ("break --force /lock", 64, "--token"),
    ("--servers host:port /lock true", 78, "ZKLOCK_SERVERS"),
    ("status --servers host:port /lock", 78, "ZKLOCK_SERVERS"),
    ("/lock zklock --servers host:port /lock true", 78, "ZKLOCK_SERVERS"),
    ("--label $(printf %05000d) /lock true", 78, "4096"),
    ("--auth-file . /lock true", 78, "directory"),
    ("--auth-file missing /lock true", 78, "No such file"),
    ("/lock no-such-command", 69, "PATH"),
    ("/lock /etc/passwd", 69, "#! line"),
    ("/lock 'echo hello'", 69, "-c"),
]


class Mistakes(Case):
    def test_each_has_its_line_and_status(self):
        for arguments, status, part in MISTAKES:
            with self.subTest(arguments):
                self.assertNotIn("\x1b", self.refused(f"zklock {arguments}", status, part))
        self.assert_no_node()

    def test_durations(self):
        for text in "6", "0.5", ".5", "500ms", "10 s", " 5m\r", "5min", "1h30m", "1d", "1e1":
            self.shell(f"zklock -w 1m --max-hold 1m -w '{text}' --help")
        for text in "", ".", "soon", "-1", "1,5", "5x", "1h30", "inf", "nan", "0x10", "1e99", "5M":
            self.refused(f"zklock -w '{text}' /lock true", 64, "--wait", "500ms")
        for text, shown in (
            ("90", "1m30s"),
            ("1.5h", "1h30m"),
            ("1d 2h", "1d02h"),
            ("8500ms", "8.5s"),
        ):
            self.refused(f"zklock --grace '{text}' /lock true", 78, f"--grace {shown} ")

    def test_two_dashes_end_the_options_of_every_form(self):
        for arguments in "status -- /lock", "status /lock --", "-- break /lock", "break -- /lock":
            self.assertIn("nobody", self.shell(f"zklock {arguments}").stdout)
        self.assertEqual(self.shell("zklock once --key a -- /job -- echo -n -- a").stdout, "-- a")
        self.refused("zklock status -- /lock --json", 64, "one path")

    def test_no_servers(self):
        for verb in "/lock true", "status /lock", "break /lock":
            self.refused(f"ZKLOCK_SERVERS= zklock {verb}", 78, "--servers", "ZKLOCK_SERVERS")

    def test_servers_out_of_reach(self):
        with socket.socket() as refusing:
            refusing.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{refusing.getsockname()[1]}"
            for rest in "/lock touch ran", "-n /lock touch ran", "status /lock", "break /lock":
                self.refused(f"zklock --servers {address} --connect-timeout .3 {rest}", 75, address)
            self.refused(
                f"zklock --servers {address} --connect-timeout 1h -w 1 /lock touch ran", 75
            )
        self.shell("test ! -e ran")

    def test_a_secret_in_an_argument_is_not_repeated(self):
        for arguments in "--password=hunter2 /lock true", "/lock --password=hunter2 true":
            self.assertNotIn("hunter2", self.refused(f"zklock {arguments}", 64, "--password"))


class UnfitHost(Case):
    """What zklock could not stop, it does not start."""

    def setUp(self):
        super().setUp()
        # The leak check at exit needs descriptors and /proc too.
        self.environment["ASAN_OPTIONS"] = os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0"

    def test_too_few_descriptors(self):
        for script in (
            "ulimit -n 7; zklock /lock echo ran",
            "ulimit -n 32; zklock /lock echo ran",
            "zklock /lock -c 'ulimit -n 32; zklock --reenter -o /lock echo ran'",
        ):
            self.refused(script, 71, "Too many open files")

    def test_no_timers(self):
        self.refused("ulimit -i 0; zklock /lock echo ran", 71, "timer")

    def test_the_proc_of_another_namespace(self):
        unshare = "unshare --map-current-user --pid --fork"
        self.require(f"{unshare} true", "PID namespaces are not allowed")
        self.refused(f"{unshare} zklock /lock echo ran", 78, "/proc")


class AuthFile(Case):
    def with_file(self, content):
        (self.directory / "auth").write_bytes(content)
        return "zklock --auth-file auth"

    def test_one_identity_however_it_is_saved(self):
        self.with_file(b"user=ops\npassword=open: sesame=#1\n")
        self.holder("--auth-file auth")
        for content in (
            b"user=ops\r\npassword=open: sesame=#1\r\n\r\n",
            b"user=ops\rpassword=open: sesame=#1\r",
            b"\xef\xbb\xbf# deploys\n\n  Password = 'open: sesame=#1' \t\nUSER = \"ops\"",
            b"ops:open: sesame=#1\r\n\n",
        ):
            self.shell(f"{self.with_file(content)} -n /lock true", 1)
        self.shell("ZKLOCK_AUTH_FILE=auth zklock -n /lock true", 1)
        self.shell("zklock --auth-file <(cat auth) -n /lock true", 1)

    def test_another_identity_is_refused(self):
        self.with_file(b"ops:right")
        self.holder("--auth-file auth")
        for rest in "/lock true", "status /lock", "break /lock", "break --token 1 --force /lock":
            line = self.refused(f"{self.with_file(b'ops:hunter2')} {rest}", 77, "--auth-file")
            self.assertNotIn("hunter2", line)
            self.refused(f"zklock {rest}", 77)

    def test_an_acl_can_let_others_look_but_not_break(self):
        self.with_file(b"ops:right\nacl=auth::cdrwa\nacl=world:anyone:r\n")
        self.holder("--auth-file auth")
        token = self.status()[0]["token"]
        self.refused("zklock break /lock", 77)
        self.refused(f"zklock break --token {token} --force /lock", 77)

    def test_the_command_sees_no_secret(self):
        look = "env; cat /proc/$PPID/cmdline /proc/$PPID/environ; ls -l /proc/$$/fd"
        seen = self.shell(f"{self.with_file(b'ops:hunter2')} /lock -c '{look}'").stdout
        self.assertNotIn("hunter2", seen)
        self.assertNotIn(f"{self.directory}/auth", seen)

    def test_mistakes_name_the_line_and_never_the_secret(self):
        for content, part in (
            (b"", "no credentials"),
            (b"hunter2\n", "line 1"),
            (b"user=ops\npasswd=hunter2\n", "line 2: unknown"),
            (b"user=ops\npassword=\n", "line 2: the value is empty"),
            (b"password=hunter2\n", "go together"),
            (b"user=ops\npassword=hunter2 # rotated\n", "line 2: this may end in a comment"),
            (b"ops:hunter2\nops:hunter2\n", "already"),
            (b"user: ops\npassword: hunter2\n", "ambiguous"),
            (b"digest:ops:hunter2\n", "ambiguous"),
            (b'ops:"hunter2"\n', "ambiguous"),
            (b"user =\xc2\xa0ops\npassword=hunter2\n", "line 1: there is a no-break space"),
            (b"ops:hunter2\xc2\xa0\n", "no-break space"),
            (b";ops:hunter2\n", "ambiguous"),
            (b"tls-ca:hunter2.pem\n", "ambiguous"),
            (b"acl:world:hunter2:r\n", "ambiguous"),
            (b"user=ops\npassword=hunter2\t; rotated\n", "may end in a comment"),
            (b"ops:hunter2\nacl=hunter2\n", "ACL"),
            (b"tls-key-password=hunter2\n", "tls-ca"),
            (b"tls-ca=/hunter2\ntls-certificate=hunter2\n", "needs its key"),
            (b"#" * 20000, "short text"),
            ("ops:hunter2\n".encode("utf-16"), "UTF-8"),
        ):
            line = self.refused(f"{self.with_file(content)} /lock true", 78, part)
            self.assertNotIn("hunter2", line)

    def test_tls_and_sasl_never_fall_back_to_a_plain_connection(self):
        for content in b"tls-ca=ca\ntls-certificate=cert\ntls-key=key\n", b"ops:a\nsasl=UNHEARD-OF":
            result = self.shell(f"{self.with_file(content)} /lock echo ran", None)
            self.assertIn(result.returncode, (77, 78), result.stderr)
            self.assertEqual(result.stdout, "")


class Help(Case):
    def test_help_fits_a_screen(self):
        lines = self.shell("zklock --help").stdout.splitlines()
        self.assertLessEqual(len(lines), 23)
        self.assertLessEqual(max(map(len, lines)), 80)
        self.assertIn("Examples:", lines)
        self.assertEqual(self.shell("zklock status -h").stdout.splitlines(), lines)
        self.assertRegex(self.shell("zklock -V").stdout, r"^zklock \d+\.\d+\.\d+\n$")

    def test_every_option_is_in_the_manuals(self):
        names = set(re.findall(r'\{"([a-z-]+)", "', (SOURCE / "cli/vocabulary.c").read_text()))
        self.assertGreater(len(names), 30)
        for manual in "man/zklock.1.scd", "docs/command.md":
            documented = set(re.findall(r"--([a-z-]+)", (SOURCE / manual).read_text()))
            self.assertEqual(names - documented, {"nonblocking", "no-fork", "unlock"}, manual)

    def complete(self, line):
        script = f"""
            . /usr/share/bash-completion/bash_completion; . {SOURCE}/cli/completion/zklock
            COMP_LINE='{line}' COMP_POINT={len(line)} COMP_WORDS=({line})
            COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _zklock zklock; echo "${{COMPREPLY[@]}}"
        """
        return self.shell(script).stdout.split()

    def test_completion(self):
        self.require("test -e /usr/share/bash-completion/bash_completion", "no bash-completion")
        self.assertEqual(self.complete("zklock st"), ["status"])
        self.assertEqual(self.complete("zklock --re"), ["--reenter"])
        self.assertEqual(self.complete("zklock once --re"), ["--retry"])
        self.assertEqual(self.complete("zklock status /lock --j"), ["--json"])
        self.assertEqual(self.complete("zklock --dialect k"), ["kazoo"])
        self.assertEqual(self.complete("zklock --auth-file /etc/passwd /lock stubb"), ["stubborn"])
