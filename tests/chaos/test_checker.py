#!/usr/bin/python3
"""Each rule of the checker passes a sound history and fails a faulty one. Needs no server."""

import unittest

import checker
import history
from store import REFUSED, Store


def hold(token, granted, promised, released=None, kind="exclusive", limit=1, path="/a"):
    """The lines that a worker writes for one hold."""
    lines = f"{kind} 0 {path} {token} {granted} {limit}\n"
    lines += f"certain 0 {path} {token} {granted} {promised}\n"
    return lines + (f"released 0 {path} {token} {released} 0\n" if released else "")


def reader(token, granted, released, limit=0):
    return hold(token, granted, 1000, released, "shared", limit)


def verdict(*records, writes=()):
    holds = [each for n, text in enumerate(records) for each in history.parse(f"w{n}", text)]
    return [breach.split(":")[0] for breach in checker.breaches(holds, writes)]


class Exclusion(unittest.TestCase):
    def test_a_release_ends_the_promise(self):
        self.assertEqual(verdict(hold(1, 10, 99, 20), hold(2, 20, 99, 30)), [])

    def test_two_holders(self):
        self.assertEqual(verdict(hold(1, 10, 99, 21), hold(2, 20, 99, 30)), ["overlap"])

    def test_a_late_release_after_the_lease_is_no_overlap(self):
        self.assertEqual(verdict(hold(1, 10, 19, 50), hold(2, 20, 99, 30)), [])

    def test_a_killed_holder_is_held_to_its_promise(self):
        self.assertEqual(verdict(hold(1, 10, 21) + "rele", hold(2, 20, 99, 30)), ["overlap"])

    def test_a_long_hold_overlaps_more_than_its_successor(self):
        later = hold(2, 20, 99, 30) + hold(3, 40, 99, 50)
        self.assertEqual(verdict(hold(1, 10, 99, 60), later), ["overlap", "overlap"])

    def test_paths_are_apart(self):
        self.assertEqual(verdict(hold(2, 10, 99, 50), hold(1, 20, 99, 30, path="/b")), [])

    def test_readers_share_in_any_order_of_tokens(self):
        self.assertEqual(verdict(reader(2, 10, 50), reader(1, 20, 60), reader(3, 30, 40)), [])

    def test_a_writer_excludes_readers(self):
        self.assertEqual(verdict(reader(1, 10, 50), hold(2, 20, 99, 30)), ["overlap"])
        self.assertEqual(verdict(hold(1, 10, 99, 50), reader(2, 20, 30)), ["overlap"])

    def test_a_semaphore_has_a_limit(self):
        two = reader(1, 10, 50, limit=2), reader(2, 20, 60, limit=2)
        self.assertEqual(verdict(*two, reader(3, 50, 70, limit=2)), [])
        self.assertEqual(verdict(*two, reader(3, 49, 70, limit=2)), ["overlap"])

    def test_a_loss_is_final(self):
        for loss in ("uncertain", "told"):
            lost = hold(1, 10, 20) + f"{loss} 0 /a 1 21 0\n"
            self.assertEqual(verdict(lost), [])
            revived = lost + "certain 0 /a 1 22 40\n"
            self.assertEqual(verdict(revived), ["certain again after its loss"])


class Tokens(unittest.TestCase):
    def test_an_exclusive_token_is_above_every_earlier_one(self):
        for earlier in (hold(5, 10, 99, 20), hold(6, 10, 99, 20), reader(6, 10, 20)):
            self.assertEqual(verdict(earlier, hold(5, 30, 99, 40)), ["token does not rise"])

    def interleave(self, first, second):
        """Two holders read, then both write."""
        store = Store()
        values = [store.apply("read", "/a", token, 0) for token in (first, second)]
        results = [
            store.apply("write", "/a", token, value + 1)
            for token, value in zip((first, second), values, strict=True)
        ]
        return results, verdict(writes=store.writes)

    def test_the_store_refuses_the_older_token(self):
        self.assertEqual(self.interleave(1, 2), ([REFUSED, 1], []))

    def test_a_repeated_token_loses_an_update(self):
        self.assertEqual(self.interleave(2, 2), ([1, 1], ["lost update"]))


if __name__ == "__main__":
    unittest.main()
