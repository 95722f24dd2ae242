"""The fixture of every test: a new path, contenders on it, and no node left at the end."""

import atexit
import functools
import itertools
import os
import random
import threading
import time
import unittest
import uuid
from concurrent.futures import ThreadPoolExecutor

from checker import Checker, Counter
from driver import FOREVER, PATIENCE_SECONDS, Contender, Refused
from kazoo.client import KazooClient
from kazoo.exceptions import NoNodeError

EDIALECT = -11
EPERMITS = -12

# How long a waiter gets to show a wrong grant. A slow machine can hide a fault, never invent one.
QUIET_SECONDS = 0.08
ROUNDS = 20


@functools.cache
def inspector():
    client = KazooClient(os.environ["ZKLOCK_SERVERS"], timeout=PATIENCE_SECONDS)
    client.start(PATIENCE_SECONDS)
    atexit.register(client.stop)
    return client


def nodes_under(path):
    """The Stat of each ephemeral node at or below `path`."""
    try:
        children, stat = inspector().get_children(path, include_data=True)
    except NoNodeError:
        return {}
    nodes = {path: stat} if stat.ephemeralOwner else {}
    for child in children:
        nodes |= nodes_under(f"{path}/{child}")
    return nodes


class Case(unittest.TestCase):
    permits = 1

    def setUp(self):
        # kazoo's semaphore keeps its waiters beside the path, so the test owns the parent too.
        self.root = inspector().create(f"/interop-{uuid.uuid4().hex}")
        self.path = f"{self.root}/lock"
        self.checker = Checker(self.permits)

    def nodes(self):
        return nodes_under(self.root)

    def wait_until(self, condition, what):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            if time.monotonic() > deadline:
                self.fail(f"never came true: {what}; the nodes are {sorted(self.nodes())}")
            time.sleep(0.01)

    def contender(self, kind):
        return Contender(kind, self.path, self.checker)

    def holder(self, kind):
        contender = self.contender(kind)
        self.assertTrue(contender.acquire())
        return contender

    def waiter(self, kind):
        """A contender that has its place in the queue and is kept out."""
        contender = self.contender(kind)
        earlier = self.nodes().keys()
        contender.begin_acquire()
        self.wait_until(
            lambda: self.nodes().keys() - earlier or not contender.replies.empty(),
            f"{contender.name} has queued",
        )
        self.assert_waiting(contender)
        return contender

    def assert_waiting(self, *contenders):
        time.sleep(QUIET_SECONDS)
        for contender in contenders:
            if not contender.replies.empty():
                self.fail(f"{contender.name} should wait, but says {contender.replies.get()}")

    def hand_over(self, holder, *successors):
        holder.release()
        for successor in successors:
            self.assertTrue(successor.finish_acquire())

    def finish(self, *holders):
        for holder in holders:
            holder.release()
        self.wait_until(lambda: not self.nodes(), "no node is left")

    def drain(self, *queue):
        """Passes the lock down a queue whose head holds it."""
        for holder, successor in itertools.pairwise(queue):
            self.hand_over(holder, successor)
        self.finish(queue[-1])

    def drain_in_any_order(self, *waiters):
        def answered():
            return [waiter for waiter in waiters if not waiter.replies.empty()]

        for _ in waiters:
            self.wait_until(answered, "one of the waiters has the lock")
            winner = answered()[0]
            self.assertTrue(winner.finish_acquire())
            winner.release()
        self.finish()

    def refusal(self, call):
        with self.assertRaises(Refused) as caught:
            call()
        return caught.exception

    def contend(self, *kinds, impatient=(), downgrading=()):
        """Loops a contender of each kind until all of them have held the lock ROUNDS times.

        The kinds in `impatient` often give up and queue again. Those in `downgrading` end each
        hold as readers.
        """
        contenders = [self.contender(kind) for kind in kinds]
        rounds = dict.fromkeys(contenders, 0)
        writers = [each for each in contenders if each.kind.recipe != "read" and self.permits == 1]
        counter = Counter()
        # Several permits are all in use only if holds outlast a few acquires.
        longest_hold = 0.003 if self.permits == 1 else 0.03
        failed = threading.Event()
        deadline = time.monotonic() + 4 * PATIENCE_SECONDS

        def take_turn(contender, dice):
            timeout_ms = dice.choice([0, 3, 10, 100]) if contender.kind in impatient else FOREVER
            if not contender.acquire(timeout_ms):
                return
            work = counter.increment if contender in writers else time.sleep
            work(dice.uniform(0, longest_hold))
            if contender.kind in downgrading:
                contender.downgrade()
                time.sleep(dice.uniform(0, 0.01))
            rounds[contender] += 1
            contender.release()

        def loop(seed, contender):
            dice = random.Random(seed)
            try:
                while min(rounds.values()) < ROUNDS and not failed.is_set():
                    self.assertLess(time.monotonic(), deadline, "a contender starves")
                    take_turn(contender, dice)
                    time.sleep(dice.uniform(0, 0.005))
            except Exception:
                failed.set()
                raise

        with ThreadPoolExecutor(len(contenders)) as pool:
            loops = [pool.submit(loop, *numbered) for numbered in enumerate(contenders)]
        for finished in loops:
            finished.result()
        self.assertEqual(counter.value, sum(rounds[writer] for writer in writers))
        self.finish()
