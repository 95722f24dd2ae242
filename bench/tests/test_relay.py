"""The relay delays, and changes nothing else."""

import random
import socket
import time
import unittest
from concurrent.futures import ThreadPoolExecutor

from harness import relay
from harness.servers import HOST

from . import PROGRAMS

DELAY_US = 200_000


class Relay(unittest.TestCase):
    def setUp(self) -> None:
        listener = self.enterContext(socket.create_server((HOST, 0)))
        (port,) = self.enterContext(relay.relay(PROGRAMS, DELAY_US, [listener.getsockname()[1]]))
        self.client, self.server = self.enterContext(relay.both_ends(listener, port))

    def test_a_request_is_never_early(self) -> None:
        for _ in range(2):
            start = time.monotonic()
            self.client.sendall(b"?")
            self.assertEqual(self.server.recv(1), b"?")
            self.assertGreaterEqual(time.monotonic() - start, DELAY_US / 1e6)

    def test_streams_arrive_whole_and_then_end(self) -> None:
        stream = random.Random(1).randbytes(8_000_000)
        for sender, receiver in ((self.client, self.server), (self.server, self.client)):
            with ThreadPoolExecutor() as background, receiver.makefile("rb") as incoming:
                received = background.submit(incoming.read)
                sender.sendall(stream)
                sender.shutdown(socket.SHUT_WR)
                self.assertTrue(received.result() == stream)
