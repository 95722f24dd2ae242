"""Starts ZooKeeper and Redis on loopback, with their data on disk beside the programs."""

import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .ledger import BenchError
from .processes import PATIENCE_SECONDS, SOURCE, Command, output_of

HOST = "127.0.0.1"

# A JVM as in production, where the tests have a small one. Empty parents are not reaped: those of
# one run would be deleted during the following ones.
JVM_FLAGS = [
    "-XX:TieredStopAtLevel=4",
    "-XX:-UseSerialGC",
    "-XX:+UseG1GC",
    "-Xms1g",
    "-Xmx1g",
    "-Dznode.container.checkIntervalMs=86400000",
]


def addresses(ports: list[int]) -> str:
    return ",".join(f"{HOST}:{port}" for port in ports)


def is_leader(port: int) -> bool:
    with socket.create_connection((HOST, port), PATIENCE_SECONDS) as connection:
        connection.sendall(b"srvr")
        return "Mode: leader" in connection.makefile().read()


@contextmanager
def zookeeper(programs: Path, count: int) -> Iterator[list[int]]:
    """Gives the servers' ports. Sessions take them in turn, so the leader's always comes last:
    a session at the leader is faster, and chance must not decide who gets it."""
    script = SOURCE / "scripts/zookeeper"
    flags = [word for flag in JVM_FLAGS for word in ("--jvm", flag)]
    with tempfile.TemporaryDirectory(dir=programs) as directory:
        servers = output_of([script, "start", directory, "--ensemble", str(count), *flags])
        try:
            yield sorted((int(each.split(":")[1]) for each in servers.split(",")), key=is_leader)
        finally:
            output_of([script, "stop", directory])


def await_listener(port: int) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(ConnectionRefusedError), socket.create_connection((HOST, port)):
            return
        time.sleep(0.05)
    raise BenchError("Redis did not start")


@contextmanager
def redis(programs: Path) -> Iterator[list[int]]:
    with socket.socket() as placeholder, tempfile.TemporaryDirectory(dir=programs) as directory:
        # Redis can listen on a port that is only bound, and Linux gives it to nobody else.
        placeholder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        placeholder.bind((HOST, 0))
        port = placeholder.getsockname()[1]
        command: Command = [
            *("redis-server", "--bind", HOST, "--port", str(port), "--dir", directory),
            *("--appendonly", "yes", "--appendfsync", "always", "--save", ""),
        ]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
            try:
                await_listener(port)
                yield [port]
            finally:
                server.kill()
