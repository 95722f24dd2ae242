"""Measures the ensemble's outages without the help of zklock."""

import socket
import struct
import threading
from contextlib import suppress
from itertools import pairwise

from ensemble import CLIENT_PORT
from history import SECOND, now

# The size, protocol version, latest zxid, timeout, session and password of a first handshake.
HANDSHAKE = struct.pack(">iiqiqi16x", 44, 0, 0, 0, 0, 16)
PAUSE_SECONDS = 0.5
PATIENCE_SECONDS = 5


class Witness:
    """Keeps asking each server for a new session, which takes a commit by the quorum."""

    def __init__(self, ensemble):
        self.commits = []
        self.over = threading.Event()
        self.threads = [threading.Thread(target=self.ask, args=[each]) for each in ensemble.servers]

    def __enter__(self):
        for thread in self.threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self.over.set()
        for thread in self.threads:
            thread.join()

    def ask(self, server):
        address = server.address, CLIENT_PORT
        while not self.over.wait(PAUSE_SECONDS):
            with suppress(OSError), socket.create_connection(address, PAUSE_SECONDS) as connection:
                connection.settimeout(PATIENCE_SECONDS)
                connection.sendall(HANDSHAKE)
                if connection.recv(1024):
                    self.commits.append(now())

    def longest_outage(self, start, end):
        """In seconds, within these two times."""
        times = [start, *sorted(at for at in self.commits if start < at < end), end]
        return max(later - earlier for earlier, later in pairwise(times)) / SECOND
