"""A store of counters that checks fencing tokens, for the workers to read and write."""

import socketserver
import threading
from collections import Counter

REFUSED = -1


class Store:
    def __init__(self):
        self.highest_tokens = Counter()
        self.counters = Counter()
        self.writes = []
        self.refusals = 0
        self.mutex = threading.Lock()

    def apply(self, verb, path, token, value):
        """A read raises the fence too: an old holder must not write between it and its write."""
        with self.mutex:
            if token < self.highest_tokens[path]:
                self.refusals += 1
                return REFUSED
            self.highest_tokens[path] = token
            if verb == "write":
                self.counters[path] = value
                self.writes.append((path, value))
            return self.counters[path]

    def serve(self, address):
        """Answers lines of `VERB PATH TOKEN VALUE` on a Unix socket until the program ends."""
        store = self

        class Handler(socketserver.StreamRequestHandler):
            def handle(self):
                try:
                    for line in self.rfile:
                        verb, path, token, value = line.decode().split()
                        self.wfile.write(b"%d\n" % store.apply(verb, path, int(token), int(value)))
                except ConnectionError:
                    return  # The worker was killed.

        server = socketserver.ThreadingUnixStreamServer(str(address), Handler)
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
