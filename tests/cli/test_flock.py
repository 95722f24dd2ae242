"""The same script gives the same results under util-linux flock and zklock."""

import re

from harness import Case

# `while_held OPTIONS SCRIPT` runs SCRIPT beside a holder.
PRELUDE = """
await() { until [ -e "$1" ]; do sleep 0.02; done; }
while_held() { $LOCK $1 $P hold h & await h; eval "$2"; touch h.end; wait; rm h h.end; }
try() { $LOCK "$@"; echo $?; }
"""


class SameAsFlock(Case):
    def compare(self, script, expected):
        for program, path in ("flock", "file"), ("zklock", "/lock"):
            result = self.shell(PRELUDE + script, environment={"LOCK": program, "P": path})
            output = re.sub(r"\d+\.\d{6}", "N", result.stdout.replace(f"{program}: ", ""))
            self.assertEqual(" ".join(output.split()), expected, f"{program}: {result.stderr}")

    def test_statuses(self):
        self.compare(
            """try $P true; try $P false; try $P sh -c 'exit 42'; try $P sh -c 'kill -TERM $$'
            try $P sh -c 'kill -KILL $$'; try $P no-such-command; try $P /etc/passwd""",
            "0 1 42 143 137 69 69",
        )

    def test_usage(self):
        self.compare(
            """try; try $P; try $P -c; try $P -c a b; try -c true $P; try -E 600 $P true
            try -E -1 $P true; try -w soon $P true; try --bogus $P true; try -w""",
            "64 64 64 64 64 64 64 64 64 64",
        )

    def test_arguments_and_streams(self):
        self.compare(
            """echo in | $LOCK $P cat; $LOCK $P echo -n -w 'a  b' ''; $LOCK $P -c 'echo $0'
            SHELL=/bin/bash $LOCK $P --command 'echo $0'; SHELL= $LOCK $P -c 'echo $0'
            $LOCK -- $P sh -c 'echo err >&2' 2>&1""",
            "in -w a b /bin/sh /bin/bash /bin/sh err",
        )

    def test_a_busy_lock(self):
        self.compare(
            """while_held -x 'for o in -n --nb --nonblock -sn "-w 0" -w.3 --timeout=0.3 \
                "-n -w 600" "-n -E 9" "--wait 0.3 --conflict-exit-code 0"; do
                try $o $P echo ran; done 2>&1'""",
            "1 1 1 1 1 1 1 1 9 0",
        )

    def test_modes(self):
        self.compare(
            """while_held --shared 'for o in -s -x -e --exclusive --excl "-s -x" "-x -s"; do
                try -n $o $P true; done'""",
            "0 1 1 1 1 1 0",
        )

    def test_a_wait_ends_with_the_holder(self):
        self.compare(
            "while_held -x '$LOCK -w 600 $P echo second & sleep 0.5; echo first'", "first second"
        )

    def test_descendants_keep_the_lock_unless_closed(self):
        self.compare(
            """for o in -x -o --close; do
                $LOCK $o $P -c 'hold h >/dev/null 2>&1 &'; await h; try -n $P true
                rm h; try $P true; done""",
            "1 0 0 0 0 0",
        )

    def test_nested_calls_that_do_not_hang(self):
        self.compare(
            """try $P $LOCK -n $P true; try $P $LOCK -n -E 5 $P true; try -s $P $LOCK -s $P true
            try -s $P $LOCK -w 0.1 $P true; try $P $LOCK ${P}2 true""",
            "1 5 0 1 0",
        )

    def test_verbose(self):
        self.compare(
            """$LOCK --verbose $P true; while_held -x 'try --verbose -n $P true 2>&1'""",
            "getting lock took N seconds executing true failed to get lock 1",
        )
