"""The servers and credentials that the tests share, and a test case that runs zklock on them."""

import atexit
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import unittest
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from authority import Authority

SCRIPT = Path(__file__).parents[2] / "scripts/zookeeper"
BUILD = Path(os.environ["abs_top_builddir"])  # noqa: SIM112
DIRECTORY = Path(tempfile.mkdtemp())
atexit.register(shutil.rmtree, DIRECTORY)
PATIENCE_SECONDS = 120

# TLS needs Netty, and the class path in Debian's zookeeper.jar leaves out its codec.
NETTY = ":".join(
    f"/usr/share/java/netty-{part}.jar"
    for part in ("buffer", "codec", "common", "handler", "resolver", "transport")
)

BUSY, UNAVAILABLE, DENIED, MISCONFIGURED = 1, 75, 77, 78

PASSWORDS = {"alice": "alice-s3cret", "bob": "bob-s3cret"}
KEY_PASSWORD = "key, s3cret"

AUTHORITY = Authority(DIRECTORY / "ours")
STRANGER = Authority(DIRECTORY / "stranger")
SERVER = AUTHORITY.issue("server", "DNS:localhost")
CERTIFICATES = {name: AUTHORITY.issue(name) for name in PASSWORDS}

DIGEST_LOGIN = "org.apache.zookeeper.server.auth.DigestLoginModule required " + " ".join(
    f'user_{name}="{password}"' for name, password in PASSWORDS.items()
)


def reserve_port():
    """It refuses connections until a server of ours listens there, and Linux gives it to nobody."""
    placeholder = socket.socket()
    atexit.register(placeholder.close)
    placeholder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    placeholder.bind(("127.0.0.1", 0))
    return placeholder.getsockname()[1]


def tls(identity=CERTIFICATES["alice"], authority=AUTHORITY):
    """Lines of an auth file, as are the results of the next two."""
    client = {"tls-certificate": identity.certificate, "tls-key": identity.key} if identity else {}
    return {"tls-ca": authority.certificate} | client


def digest(user="alice", password=None):
    return {"user": user, "password": password or PASSWORDS[user]}


def sasl(user="alice", password=None):
    return {"sasl": "DIGEST-MD5"} | digest(user, password)


class Server:
    """`plain` and `secure` are its connect strings. Its certificate is for the name alone."""

    def __init__(self, name, login=None, config=(), jvm=()):
        self.directory = DIRECTORY / name
        self.secure_port = reserve_port()
        self.secure = f"localhost:{self.secure_port}"
        config = [
            "serverCnxnFactory=org.apache.zookeeper.server.NettyServerCnxnFactory",
            "secureClientPortAddress=127.0.0.1",
            f"secureClientPort={self.secure_port}",
            f"ssl.keyStore.location={SERVER.bundle()}",
            f"ssl.trustStore.location={AUTHORITY.certificate}",
            "ssl.trustStore.type=PEM",
            *config,
        ]
        jvm = [f"-Xbootclasspath/a:{NETTY}", *jvm]
        if login:
            jaas = DIRECTORY / f"{name}.jaas"
            jaas.write_text(f"Server {{ {login}; }};")
            jvm = [f"-Djava.security.auth.login.config={jaas}", *jvm]
            config += ["authProvider.1=org.apache.zookeeper.server.auth.SASLAuthenticationProvider"]
        self.plain = self.control(
            "start",
            *(word for line in config for word in ("--config", line)),
            *(word for flag in jvm for word in ("--jvm", flag)),
        )
        atexit.register(self.control, "stop")

    def control(self, action, *options):
        command = [SCRIPT, action, self.directory, *options]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


@cache
def tls_server():
    """Requires a client certificate on its secure port, speaks TLS 1.3, and knows no SASL."""
    return Server("tls", config=["ssl.protocol=TLSv1.3", "ssl.ciphersuites=TLS_AES_128_GCM_SHA256"])


@cache
def sasl_server():
    """Requires SASL on both ports, speaks TLS 1.2, and asks for no client certificate."""
    config = ["sessionRequireClientSASLAuth=true", "ssl.clientAuth=none"]
    return Server("sasl", DIGEST_LOGIN, config)


class Holder(NamedTuple):
    pid: int
    token: int


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.path = f"/{self.id()}"

    def start(self, servers, settings, *arguments, environment=None):
        """Settings are a dict, where a list stands for a repeated line."""
        descriptor, auth_file = tempfile.mkstemp(dir=DIRECTORY)
        with open(descriptor, "w") as file:
            for name, values in settings.items():
                for value in values if isinstance(values, list) else [values]:
                    print(f"{name}={value}", file=file)
        variables = {"ZKLOCK_SERVERS": servers} | (
            {"ZKLOCK_AUTH_FILE": auth_file} if settings else {}
        )
        process = subprocess.Popen(
            [BUILD / "zklock", *map(str, arguments)],
            env=os.environ | variables | (environment or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.addCleanup(process.send_signal, signal.SIGKILL)
        return process

    def finish(self, process, status=0):
        output, _ = process.communicate(timeout=PATIENCE_SECONDS)
        self.assertEqual(process.returncode, status, output)
        return output

    def zklock(self, servers, settings, *arguments, status=0, environment=None):
        return self.finish(
            self.start(servers, settings, *arguments, environment=environment), status
        )

    def assert_locks(self, servers, settings, environment=None):
        """Also that the library has nothing to say on standard error."""
        arguments = ["--connect-timeout", "1m", self.path, "echo", "ran"]
        self.assertEqual(
            self.zklock(servers, settings, *arguments, environment=environment), "ran\n"
        )

    def assert_busy(self, servers, settings):
        """Waits for a server that is still starting."""
        arguments = ["-n", "--connect-timeout", "1m", self.path, "true"]
        self.zklock(servers, settings, *arguments, status=BUSY)

    def assert_fails(self, servers, settings, status, cause, environment=None):
        """With a timeout of an hour, to end at all is to end promptly."""
        arguments = ["--connect-timeout", "1h", self.path, "echo", "the command ran"]
        output = self.zklock(servers, settings, *arguments, status=status, environment=environment)
        self.assertRegex(output, rf"\Azklock: .*{cause}.*\n\Z")
        self.assertNotIn("s3cret", output)

    def assert_out_of_reach(self, servers, settings, cause):
        """This lasts until the timeout, and only a loaded machine needs a long one."""
        for timeout in (0.5, 4, 30):
            arguments = ["--connect-timeout", timeout, "-n", self.path, "true"]
            output = self.zklock(servers, settings, *arguments, status=UNAVAILABLE)
            if cause in output:
                break
        self.assertIn(cause, output)

    @contextmanager
    def holding(self, servers, settings, *options):
        """The hold must last to the end of the block."""
        script = 'echo "token $ZKLOCK_TOKEN"; cat'
        options = ["--connect-timeout", "1m", *options]
        holder = self.start(servers, settings, *options, self.path, "sh", "-c", script)
        lines = []
        while not (line := holder.stdout.readline()).startswith("token "):
            self.assertTrue(line, lines)
            lines.append(line)
        yield Holder(holder.pid, int(line.split()[1]))
        self.finish(holder)

    def exercise_library(self, servers, settings):
        """Runs exercise.c, and returns the library's log."""
        names = [
            "tls-ca",
            "tls-certificate",
            "tls-key",
            "tls-key-password",
            "sasl",
            "user",
            "password",
        ]
        values = [str(settings.get(name, "")) for name in names]
        command = [BUILD / "tests/secure/exercise", servers, self.path, *values]
        result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout
