"""Network pieces for the tests: a minimal ZooKeeper client, and a relay that can go silent."""

import contextlib
import select
import socket
import struct
import threading
import time

CREATE, DELETE, GET_DATA, GET_CHILDREN, SYNC, CLOSE = 1, 2, 4, 8, 9, -11
PERSISTENT, EPHEMERAL, SEQUENTIAL = 0, 1, 3
NO_NODE, NODE_EXISTS = -101, -110


def first_server(servers):
    host, port = servers.split(",")[0].rsplit(":", 1)
    return host, int(port)


def sized(data):
    data = data.encode() if isinstance(data, str) else data
    return struct.pack(">i", len(data)) + data


def take_sized(data, at=0):
    (size,) = struct.unpack_from(">i", data, at)
    return data[at + 4 : at + 4 + size], at + 4 + size


def is_delete(data):
    """libzookeeper sends a request's size separately, so that may or may not be at the front."""
    return struct.pack(">i", DELETE) in (data[4:8], data[8:12])


class Session:
    """Sees and makes nodes without the code under test. It lives for a minute without pings."""

    def __init__(self, servers):
        self.socket = socket.create_connection(first_server(servers), timeout=60)
        self.replies = self.socket.makefile("rb")
        self.socket.sendall(sized(struct.pack(">iqiq", 0, 0, 60000, 0) + sized(bytes(16))))
        self.receive()

    def receive(self):
        (size,) = struct.unpack(">i", self.replies.read(4))
        return self.replies.read(size)

    def call_all(self, operation, bodies):
        """Returns the error and the body of each reply."""
        replies = []
        for start in range(0, len(bodies), 500):
            batch = bodies[start : start + 500]
            header = struct.pack(">ii", 1, operation)
            self.socket.sendall(b"".join(sized(header + body) for body in batch))
            replies += [self.receive() for _ in batch]
        return [(struct.unpack_from(">i", reply, 12)[0], reply[16:]) for reply in replies]

    def create_all(self, paths, data=b"", kind=PERSISTENT):
        acl = struct.pack(">ii", 1, 31) + sized("world") + sized("anyone")
        tail = sized(data) + acl + struct.pack(">i", kind)
        for error, _ in self.call_all(CREATE, [sized(path) + tail for path in paths]):
            assert error in (0, NODE_EXISTS), error

    def create(self, path, data=b"", kind=SEQUENTIAL):
        parts = path.split("/")
        self.create_all(["/".join(parts[:end]) for end in range(2, len(parts))])
        self.create_all([path], data, kind)

    def delete(self, path):
        [(error, _)] = self.call_all(DELETE, [sized(path) + struct.pack(">i", -1)])
        assert error == 0, error

    def read(self, operation, path):
        self.call_all(SYNC, [sized("/")])
        [(error, body)] = self.call_all(operation, [sized(path) + b"\0"])
        assert error in (0, NO_NODE), error
        return body

    def data(self, path):
        return take_sized(self.read(GET_DATA, path))[0]

    def children(self, path):
        body, at, names = self.read(GET_CHILDREN, path), 4, []
        while at < len(body):
            name, at = take_sized(body, at)
            names.append(name.decode())
        return names

    def close(self):
        with self.socket, self.replies, contextlib.suppress(OSError, struct.error):
            self.call_all(CLOSE, [b""])


class Relay:
    """Passes bytes to one server while `passing` is set, and otherwise holds them back."""

    def __init__(self, servers):
        self.server = first_server(servers)
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        self.passing = threading.Event()
        self.passing.set()
        self.holding_back = threading.Event()
        self.delay = 0  # each way, after the handshake
        self.before_delete = lambda: None
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                threading.Thread(target=self.relay, args=(client,), daemon=True).start()

    def relay(self, client):
        with contextlib.suppress(OSError), client, socket.create_connection(self.server) as server:
            greeted = False
            while True:
                source = select.select([client, server], [], [])[0][0]
                data = source.recv(65536)
                if not self.passing.is_set():
                    self.holding_back.set()
                self.passing.wait()
                time.sleep(self.delay if greeted else 0)
                if greeted and source is client and is_delete(data):
                    self.before_delete()
                greeted |= source is server
                if not data:
                    return
                (server if source is client else client).sendall(data)

    def close(self):
        self.passing.set()
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
