"""zklock status and zklock break."""

import json
import socket
import time

import wire
from harness import Case

PEER = "_c_11111111-2222-4333-8444-555555555555-lock-"
HOSTILE = 'a"b\\ \x1b[2J\x07\r\n\0\x9b\u202e\u2066 é'.encode() + b"\xff\xed\xa0\x80"


class Status(Case):
    def test_holders_and_waiters_in_order(self):
        self.holder("-s --label first", "first")
        self.holder("-s", "second")
        self.waiter("zklock --label 'the writer' /lock true")
        self.waiter("zklock -s /lock true")
        entries = self.status()
        self.assertEqual(
            [(entry["role"], entry["mode"], entry["label"]) for entry in entries],
            [
                ("holder", "shared", "first"),
                ("holder", "shared", None),
                ("waiter", "exclusive", "the writer"),
                ("waiter", "shared", None),
            ],
        )
        self.assertEqual(str(entries[0]["token"]), self.await_file("first"))
        self.assertEqual({entry["host"] for entry in entries}, {socket.gethostname()})

        table = self.shell("zklock status /lock/").stdout.splitlines()
        self.assertEqual(len(table), 5)
        writer = entries[2]
        columns = rf"{writer['token']} +{writer['host']} +{writer['pid']} +the writer"
        self.assertRegex(table[3], rf"^/lock +waiter +exclusive +[\d.ms]+ +{columns}$")
        self.assertEqual(table[0].index("LABEL"), table[3].index("the writer"))

    def test_an_idle_lock(self):
        self.assertIn("nobody", self.shell("zklock status /lock").stdout)
        self.assertEqual(self.status(), [])
        metrics = self.shell("zklock status --prometheus /lock/").stdout
        self.assertIn('zklock_holders{path="/lock"} 0\n', metrics)

    def test_a_hold_is_aged_from_its_grant(self):
        first = self.holder()
        self.waiter("zklock /lock hold second")
        time.sleep(1)
        self.release(first)
        self.eventually(lambda: any(e["since_ms"] >= e["queued_ms"] + 1000 for e in self.status()))

    def test_other_peoples_text_stays_text(self):
        session = self.session()
        session.create(f'{self.chroot}/a"b\\c/{PEER}', HOSTILE)
        session.create(f"{self.chroot}/d/{PEER}", b"host=\x1b]0;x\x07\nlabel=\x1b[2J\npid=x")
        table = self.shell("zklock status -r /").stdout
        self.assertIn(
            r'a"b\ \x1b[2J\x07\x0d\x0a\x00\xc2\x9b\xe2\x80\xae\xe2\x81\xa6 é\xff\xed', table
        )
        self.assertTrue(table.replace("\n", "").isprintable())
        self.assertEqual(table.count("\n"), 3)
        self.assertEqual(self.status("-r /")[0]["data"], HOSTILE.decode(errors="replace"))
        self.assertIn(r'{path="/a\"b\\c"} 1', self.shell("zklock status -r --prometheus /").stdout)
        self.assertNotIn("\x1b", self.shell("zklock break -w 0 /d", 1).stderr)
        self.assertNotIn("\x1b", self.shell("zklock --verbose -w 0.5 /d true", 1).stderr)

    def test_metrics(self):
        self.holder()
        self.waiter("zklock /lock true")
        self.shell("zklock once --key a /good true; zklock once --key a /bad false", 1)
        self.session().create(f'{self.chroot}/a"b\\c é/{PEER}')
        output = self.shell("zklock status -r --prometheus / | tee metrics").stdout
        samples = dict(line.rsplit(" ", 1) for line in output.splitlines() if line[0] != "#")
        self.assertEqual(samples['zklock_holders{path="/lock"}'], "1")
        self.assertEqual(samples['zklock_waiters{path="/lock"}'], "1")
        self.assertGreater(float(samples['zklock_oldest_hold_seconds{path="/lock"}']), 0)
        self.assertGreater(float(samples['zklock_oldest_wait_seconds{path="/lock"}']), 0)
        success = 'zklock_once_last_success_timestamp_seconds{path="%s"}'
        self.assertAlmostEqual(float(samples[success % "/good"]), time.time(), delta=600)
        self.assertEqual(float(samples[success % "/bad"]), 0)
        self.assertNotIn(success % "/lock", samples)
        self.assertIn("no success yet", self.shell("zklock status /bad").stdout)
        self.assertIn("last success", self.shell("zklock status /good").stdout)
        self.require("command -v promtool", "no promtool")
        self.shell("promtool check metrics <metrics")

    def test_watch_prints_each_change_and_outlasts_an_outage(self):
        relay, servers = self.relay()
        watcher = self.start(f"zklock status {servers} --watch --json /lock >seen 2>errors")

        def seen():
            return [len(json.loads(line)) for line in self.read("seen").split("\n")[:-1]]

        self.eventually(lambda: seen() == [0])
        session = self.session()
        session.create(f"{self.chroot}/lock/{PEER}")
        self.eventually(lambda: seen() == [0, 1])
        self.shell("zklock break -w 0 /lock", 1)
        self.eventually(lambda: seen() == [0, 1, 1])
        time.sleep(2.5)
        self.assertEqual(seen(), [0, 1, 1])

        relay.passing.clear()
        self.assertIn("still trying", self.await_file("errors"))
        session.delete(f"{self.chroot}/lock/{self.status()[0]['node']}")
        relay.passing.set()
        self.eventually(lambda: seen()[-1] == 0)

        self.start("zklock --auth-file <(echo ops:secret) /lock hold closed")
        self.finish(watcher, 77)

    def test_watch_ends_when_nobody_reads_it(self):
        reader = '{ read -r line; read -r gap; exec <&-; echo "$line[$gap]" >seen; }'
        watcher = self.start(
            f"trap '' PIPE; set -o pipefail; zklock status --watch /lock | {reader}"
        )
        self.assertEqual(self.await_file("seen"), "zklock: nobody holds or waits for /lock[]")
        self.holder()
        self.assertIn("Broken pipe", self.finish(watcher, 71).stderr)

    def test_two_thousand_locks(self):
        session = self.session()
        paths = [f"/many/{index % 7}/{index:010}" for index in range(2000)]
        for index in range(7):
            session.create(f"{self.chroot}/many/{index}", kind=wire.PERSISTENT)
        session.create_all([self.chroot + path for path in paths])
        session.create_all([f"{self.chroot}{path}/{PEER}" for path in paths], kind=wire.SEQUENTIAL)
        self.assertEqual([entry["path"] for entry in self.status("-r /many")], sorted(paths))


class Break(Case):
    def test_nobody_to_ask(self):
        self.assertIn("nobody", self.shell("zklock break /lock").stdout)

    def test_every_holder_lets_go_and_the_next_is_left_alone(self):
        readers = [self.holder("-s", name) for name in ("first", "second")]
        writer = self.waiter("zklock /lock hold writer")
        self.assertEqual(self.shell("zklock break /lock").stdout.count("has let go"), 2)
        for reader in readers:
            self.finish(reader, 76)
        self.await_file("writer")
        self.release(writer, "writer")

    def test_a_token_names_one_holder(self):
        first, second = [self.holder("--permits 2", name) for name in ("first", "second")]
        token = self.await_file("second")
        self.shell(f"zklock break --token {token} /lock")
        self.finish(second, 76)
        self.refused(f"zklock break --token {token} /lock", 1, "no holder")
        self.refused(f"zklock break --token {token} --force /lock", 1, "no holder")
        self.release(first, "first")

    def test_an_outage_is_not_taken_for_letting_go(self):
        relay, servers = self.relay()
        self.session().create(f"{self.chroot}/lock/{PEER}")
        breaker = self.start(f"zklock break {servers} -w 1h /lock")
        self.eventually(lambda: self.status()[0]["revoked"])
        relay.passing.clear()
        self.assertEqual(self.finish(breaker, 75).stdout, "")

    def test_a_holder_that_goes_just_before_it_is_forced(self):
        relay, servers = self.relay()
        session = self.session()
        session.create(f"{self.chroot}/lock/{PEER}")
        [entry] = self.status()
        token = entry["token"]
        relay.before_delete = lambda: session.delete(f"{self.chroot}/lock/{entry['node']}")
        self.refused(f"zklock break {servers} --token {token} --force /lock", 1, "no holder")

    def test_only_force_deletes_a_node(self):
        session = self.session()
        session.create(f"{self.chroot}/lock/{PEER}", b"a peer")
        token = self.status()[0]["token"]
        self.refused("zklock break -w 0.3 /lock", 1, "a peer", f"--token {token} --force")
        [entry] = self.status()
        self.assertTrue(entry["revoked"])
        self.assertEqual(session.data(f"{self.chroot}/lock/{entry['node']}"), b"__REVOKE__")
        self.shell(f"zklock break --token {token} --force /lock")
        self.assert_no_node()
