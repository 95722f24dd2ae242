"""Starts the relay, and measures what it really adds."""

import socket
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .processes import PATIENCE_SECONDS, running
from .servers import HOST

ROUND_TRIP_US = 2000
# More than this is a busy machine, not the relay's own cost.
MAX_CORRECTION_US = 200
PINGS = 100


@contextmanager
def relay(programs: Path, delay_us: int, ports: list[int]) -> Iterator[list[int]]:
    with running([programs / "relay", str(delay_us), *map(str, ports)]) as process:
        assert process.stdout
        yield [int(port) for port in process.stdout.readline().split()]


@contextmanager
def both_ends(listener: socket.socket, port: int) -> Iterator[tuple[socket.socket, socket.socket]]:
    """Connects to `port`, which leads to `listener`."""
    client = socket.create_connection((HOST, port), PATIENCE_SECONDS)
    with client, listener.accept()[0] as server:
        yield client, server


def round_trip_us(listener: socket.socket, port: int) -> float:
    times = []
    with both_ends(listener, port) as (client, server):
        for _ in range(PINGS):
            start_ns = time.monotonic_ns()
            client.sendall(b"?")
            server.sendall(server.recv(1))
            client.recv(1)
            times.append(time.monotonic_ns() - start_ns)
    return statistics.median(times) / 1000


def added_us(programs: Path, delay_us: int) -> float:
    with socket.create_server((HOST, 0)) as listener:
        port = listener.getsockname()[1]
        with relay(programs, delay_us, [port]) as (relayed,):
            return round_trip_us(listener, relayed) - round_trip_us(listener, port)


def calibrated_delay_us(programs: Path) -> int:
    """The relay takes time too, and a longer round trip would flatter whoever needs fewest."""
    excess = round(added_us(programs, ROUND_TRIP_US)) - ROUND_TRIP_US
    return ROUND_TRIP_US - max(0, min(excess, MAX_CORRECTION_US))
