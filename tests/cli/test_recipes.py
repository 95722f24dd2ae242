"""Runs the blocks of docs/recipes.md, with stand-ins for the programs that they name."""

import os
import re
import signal

from harness import SHORT_SESSION, SOURCE, Case

PAGE = (SOURCE / "docs/recipes.md").read_text()


def blocks(heading):
    [section] = [text for text in PAGE.split("\n## ") if text.startswith(heading)]
    return re.findall(r"^```\w+\n(.*?)\n```$", section, re.DOTALL | re.MULTILINE)


class Recipes(Case):
    def stand_in(self, name, body):
        self.install(name, f"#!/bin/sh\n{body}\n")

    def test_cron(self):
        crontab, by_key = blocks("A cron job")
        self.stand_in("send-report", "echo ran >>reports; sleep 0.1")
        self.stand_in("send-invoices", "echo ran >>invoices; [ $(wc -l <invoices) = 2 ]")
        self.stand_in("migrate-database", "echo ran >>migrations")
        report, invoices = [line.split(None, 5)[5] for line in crontab.splitlines()[1:]]
        for command, failures in (report, 0), (invoices, 1):
            hosts = [self.start(command, self.skewed(host / 2 - 5)) for host in range(20)]
            results = [self.finish(host, None) for host in hosts]
            self.assertEqual(sum(result.returncode for result in results), failures)
            self.assertEqual({result.stdout + result.stderr for result in results}, {""})
        for release in "v1", "v1", "v2":
            self.shell(by_key, 0, {"RELEASE": release})
        runs = [len(self.lines(name)) for name in ("reports", "invoices", "migrations")]
        self.assertEqual(runs, [1, 2, 2])

    def test_singleton(self):
        [unit] = blocks("A singleton daemon")
        settings = dict(re.findall(r"^(\w+)=(.*)$", unit, re.MULTILINE))
        self.stand_in("scheduler", "exec hold $HOST")
        active = self.start(settings["ExecStart"], {"HOST": "one"})
        self.await_file("one")
        self.waiter(f"HOST=two {settings['ExecStart']}", "/daemons/scheduler")
        self.assertEqual(self.read("two"), "")
        active.terminate()
        self.finish(active, int(settings["SuccessExitStatus"]))
        self.assertGreater(int(self.await_file("two")), int(self.read("one")))

        self.require("command -v systemd-analyze", "no systemd-analyze")
        built = unit.replace("=zklock", f"={self.directory}/bin/zklock")
        (self.directory / "scheduler.service").write_text(built)
        result = self.shell("systemd-analyze verify ./scheduler.service")
        self.assertNotIn("scheduler.service", result.stderr)

    def test_deploys(self):
        backup, deploy, reenter, limited = blocks("Deploys")
        self.stand_in("run-backup", "hold backup; echo backup >>log")
        self.stand_in("deploy", f'echo "$1" >>log; {reenter}')
        self.stand_in("restart-workers", "echo restart >>log")
        jobs = [self.start(backup)]
        self.await_file("backup")
        for script in f"export RELEASE=v1; {deploy}", f"export RELEASE=v2; {deploy}", backup:
            jobs.append(self.waiter(script, "/locks/app"))
        self.touch("backup.end")
        for job in jobs:
            self.finish(job)
        self.shell(f"{reenter} && {limited}")
        expected = "backup v1 restart v2 restart backup restart restart"
        self.assertEqual(self.lines("log"), expected.split())

    def test_at_night(self):
        look, ask, force, export, rules = blocks("At night")
        stuck = self.holder("--label stuck", path="/locks/app")
        self.waiter("zklock /locks/app hold next", "/locks/app")
        self.shell(export)
        self.assertIn('zklock_waiters{path="/locks/app"} 1', self.read("zklock.prom"))
        for metric in re.findall(r"zklock_\w+", rules):
            self.assertIn(f"# TYPE {metric} ", self.read("zklock.prom"))

        headings, holder, _ = [line.split() for line in self.shell(look).stdout.splitlines()]
        self.shell(ask, 0, {"TOKEN": holder[headings.index("TOKEN")]})
        self.finish(stuck, 76)
        self.shell(force, 0, {"TOKEN": self.await_file("next")})
        self.assert_no_node("/locks/app")

        self.require("command -v promtool", "no promtool")
        (self.directory / "rules.yml").write_text(rules)
        self.shell("promtool check rules rules.yml && promtool check metrics <zklock.prom")

    def test_containing_a_job_whose_wrappers_are_both_killed(self):
        [command] = blocks("Containing a job")
        self.stand_in("run-backup", "true")
        self.require(command.split(None, 2)[2], "PID namespaces are not allowed")
        self.stand_in("run-backup", "stubborn")
        wrapper = self.start(
            command.replace("/locks/app", f"--session-timeout {SHORT_SESSION} /lock")
        )
        successor = self.successor()
        keeper = self.keeper()
        os.kill(keeper, signal.SIGSTOP)
        wrapper.kill()
        os.kill(keeper, signal.SIGKILL)
        self.assertFalse(self.overlapped(successor))
