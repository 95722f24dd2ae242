"""Controls the containers of docker/with-ensemble. Firewall rules go only inside those."""

import os
import re
import socket
import subprocess
import time
from contextlib import contextmanager

CLIENT_PORT = 2181
PATIENCE_SECONDS = 180

# Every client has this machine's address, so each dials a port of its own, by which a rule can
# single it out. All of these ports lead to CLIENT_PORT.
PRIVATE_PORTS = range(20000, 30000)


def docker(*arguments, stdin=None):
    return subprocess.run(
        ["docker", *arguments], input=stdin, stdout=subprocess.PIPE, text=True, check=True
    ).stdout.strip()


def wait_for(what, condition, seconds=PATIENCE_SECONDS):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited in vain for {what}")
        time.sleep(0.2)
    return result


class Server:
    def __init__(self, container):
        self.container = container
        self.address = self.find_address()
        self.open_private_ports()

    def __str__(self):
        return self.address

    def find_address(self):
        template = "{{range .NetworkSettings.Networks}}{{.IPAddress}}{{end}}"
        return docker("inspect", "--format", template, self.container)

    def load_rules(self, table, rules, *options):
        text = "\n".join([f"*{table}", *rules, "COMMIT", ""])
        command = ["exec", "--interactive", "--user=root", self.container, "iptables-restore"]
        docker(*command, *options, stdin=text)

    def open_private_ports(self):
        ports = f"{PRIVATE_PORTS[0]}:{PRIVATE_PORTS[-1]}"
        rule = f"-A PREROUTING -p tcp --dport {ports} -j REDIRECT --to-port {CLIENT_PORT}"
        self.load_rules("nat", [rule], "--noflush")

    def ask(self, word, pattern):
        """The part of the answer to a four-letter word that `pattern` picks, if there is one."""
        try:
            with socket.create_connection((self.address, CLIENT_PORT), timeout=2) as connection:
                connection.sendall(word.encode())
                match = re.search(pattern, connection.makefile().read())
        except OSError:
            return None
        return match and match[1]

    def mode(self):
        return self.ask("srvr", r"Mode: (\w+)")

    def metric(self, name):
        value = self.ask("mntr", rf"zk_{name}\t(\d+)")
        return value and int(value)

    def state(self):
        """Its sessions, nodes, connections and watches: who waits for whom in a stall."""
        words = "srvr", "dump", "cons", "wchp"
        return "".join(f"== {word}\n{self.ask(word, r'(?s)(.*)')}\n" for word in words)

    @contextmanager
    def down(self, signal):
        docker("kill", f"--signal={signal}", self.container)
        docker("wait", self.container)
        yield
        docker("start", self.container)
        if self.find_address() != self.address:
            raise RuntimeError(f"{self} came back with another address")
        self.open_private_ports()

    @contextmanager
    def paused(self):
        docker("pause", self.container)
        try:
            yield
        finally:
            docker("unpause", self.container)

    @contextmanager
    def filtering(self, rules):
        self.load_rules("filter", rules)
        try:
            yield
        finally:
            self.load_rules("filter", [])

    def cut_from(self, *peers):
        return self.filtering(
            f"-A {chain} {peer.address} -j DROP"
            for peer in peers
            for chain in ("INPUT -s", "OUTPUT -d")
        )

    def silent(self):
        return self.filtering(["-A INPUT ! -i lo -j DROP", "-A OUTPUT ! -o lo -j DROP"])

    def deaf_to(self, port):
        match = f"-p tcp -m conntrack --ctorigdstport {port}"
        return self.filtering([f"-A INPUT {match} -j DROP", f"-A OUTPUT {match} -j DROP"])

    def refusing(self, ports):
        return self.filtering(
            f"-A INPUT -p tcp -m conntrack --ctorigdstport {port} -j REJECT --reject-with tcp-reset"
            for port in ports
        )


class Ensemble:
    def __init__(self):
        self.servers = [Server(name) for name in os.environ["ZKLOCK_CONTAINERS"].split()]

    def find_leader(self):
        modes = [server.mode() for server in self.servers]
        if modes.count("leader") == 1 and modes.count("follower") == len(modes) - 1:
            return self.servers[modes.index("leader")]
        return None

    def settle(self):
        """Waits until every server serves, and returns the leader and its followers."""
        leader = wait_for("a leader with all its followers", self.find_leader)
        return leader, self.others(leader)

    def disputed_nodes(self):
        """The ephemeral nodes that only some of the servers have, if all of them answer."""
        dumps = [server.ask("dump", r"(?s)ephemeral nodes dump:(.*)") for server in self.servers]
        if None in dumps:
            return set()
        views = [set(re.findall(r"^\t(/.*)", dump, re.MULTILINE)) for dump in dumps]
        return set.union(*views) - set.intersection(*views)

    def lasting_disputes(self, seconds=5):
        """ZooKeeper 3.8.0 can lose transactions on one server in a restart. A client there then
        waits behind a node that is gone elsewhere, which looks like a fault of ours."""
        first = self.disputed_nodes()
        time.sleep(seconds)
        return first & self.disputed_nodes()

    def others(self, server):
        return [other for other in self.servers if other is not server]

    def restart_in_turn(self):
        for server in self.servers:
            with server.down("TERM"):
                pass
            self.settle()
