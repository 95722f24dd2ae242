"""The zklock command beside peers."""

import os
import subprocess

from case import Case
from driver import PATIENCE_SECONDS, curator, kazoo

BUSY = 1
BAD_CONFIGURATION = 78


class Command(Case):
    def zklock(self, *arguments):
        command = [os.environ["INTEROP_COMMAND"], *arguments]
        return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS)

    def attempt(self, *options):
        return self.zklock("--nonblock", *options, self.path, "true")

    def check_is_kept_out_by(self, kind, *options):
        holder = self.holder(kind)
        self.assertEqual(self.attempt(*options).returncode, BUSY)
        holder.release()
        self.assertEqual(self.attempt(*options).returncode, 0)

    def test_curator_s_mutex(self):
        self.check_is_kept_out_by(curator("mutex"))

    def test_curator_s_semaphore(self):
        self.check_is_kept_out_by(curator("semaphore"), "--permits", "1")

    def test_kazoo_s_lock(self):
        self.check_is_kept_out_by(kazoo("mutex"), "--dialect", "kazoo")

    def test_kazoo_s_semaphore(self):
        self.check_is_kept_out_by(kazoo("semaphore"), "--dialect", "kazoo", "--permits", "1")

    def test_reader_shares_with_curator_s(self):
        holder = self.holder(curator("read"))
        self.assertEqual(self.attempt("--dialect", "curator-rw", "--shared").returncode, 0)
        self.assertEqual(self.attempt("--dialect", "curator-rw").returncode, BUSY)
        self.finish(holder)

    def test_wrong_dialect(self):
        holder = self.holder(kazoo("mutex"))
        attempt = self.attempt()
        self.assertEqual(attempt.returncode, BAD_CONFIGURATION)
        self.assertIn("kazoo", attempt.stderr)
        self.finish(holder)

    def test_status_shows_a_peer_s_id(self):
        holder = self.holder(kazoo("mutex"))
        self.assertIn("kazoo mutex", self.zklock("status", self.path).stdout)
        self.finish(holder)
