"""Judges the holds on one path, whichever implementation took them."""

import threading
import time


class Violation(AssertionError):
    pass


class Checker:
    def __init__(self, permits=1):
        self.permits = permits
        self.weights = {}
        self.readers = set()
        self.last_token = 0
        self.mutex = threading.Lock()

    def enter(self, name, weight=1, shared=False, token=None):
        with self.mutex:
            if shared:
                self.readers.add(name)
            else:
                self.weights[name] = weight
            if sum(self.weights.values()) > self.permits or (self.weights and self.readers):
                raise Violation(f"held at once by {sorted([*self.weights, *self.readers])}")
            if token is not None and not shared and self.permits == 1:
                if token <= self.last_token:
                    raise Violation(f"{name} has token {token} after {self.last_token}")
                self.last_token = token

    def downgrade(self, name):
        with self.mutex:
            del self.weights[name]
            self.readers.add(name)

    def leave(self, name):
        with self.mutex:
            self.weights.pop(name, None)
            self.readers.discard(name)


class Counter:
    """Loses an increment whenever two overlap."""

    def __init__(self):
        self.value = 0

    def increment(self, seconds):
        value = self.value
        time.sleep(seconds)
        self.value = value + 1
