"""Certificates and Kerberos tickets, made afresh for each run."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

REALM = "ZKLOCK.TEST"


def run(*command):
    subprocess.run(command, check=True, capture_output=True)


@dataclass
class Identity:
    certificate: Path
    key: Path

    def bundle(self):
        """The key and the certificate in one file, as ZooKeeper wants them."""
        path = self.key.with_suffix(".pem")
        path.write_text(self.key.read_text() + self.certificate.read_text())
        return path

    def encrypted(self, password):
        key = self.key.with_suffix(".encrypted")
        run(
            "openssl",
            "pkey",
            "-in",
            self.key,
            "-out",
            key,
            "-aes256",
            "-passout",
            f"pass:{password}",
        )
        return Identity(self.certificate, key)


class Authority:
    def __init__(self, directory):
        directory.mkdir()
        self.directory = directory
        root = self.request(directory.name, "-x509", "-days", "2")
        self.certificate, self.key = root.certificate, root.key

    def request(self, name, *options):
        made = Identity(self.directory / f"{name}.crt", self.directory / f"{name}.key")
        key = [
            "-newkey",
            "ec",
            "-pkeyopt",
            "ec_paramgen_curve:P-256",
            "-noenc",
            "-keyout",
            made.key,
        ]
        run("openssl", "req", *key, "-subj", f"/CN={name}", "-out", made.certificate, *options)
        return made

    def issue(self, name, host="DNS:client.invalid", days=2):
        made = self.request(name, "-new", "-addext", f"subjectAltName={host}")
        signer = ["-CA", self.certificate, "-CAkey", self.key, "-days", str(days)]
        files = ["-in", made.certificate, "-out", made.certificate]
        run("openssl", "x509", "-req", "-copy_extensions", "copy", *signer, *files)
        return made


class Kerberos:
    """A realm that this process and its children use from now on."""

    def __init__(self, directory, port):
        directory.mkdir()
        self.directory = directory
        self.configuration = directory / "krb5.conf"
        self.configuration.write_text(f"""
[libdefaults]
default_realm = {REALM}
dns_canonicalize_hostname = false
dns_lookup_kdc = false
qualify_shortname = ""
[realms]
{REALM} = {{
    kdc = 127.0.0.1:{port}
    kdc_listen = 127.0.0.1:{port}
    kdc_tcp_listen = 127.0.0.1:{port}
    database_name = {directory}/principals
    key_stash_file = {directory}/stash
}}
""")
        os.environ["KRB5_CONFIG"] = os.environ["KRB5_KDC_PROFILE"] = str(self.configuration)
        run("kdb5_util", "create", "-s", "-P", "master")
        self.process = subprocess.Popen(["krb5kdc", "-n"], stderr=subprocess.DEVNULL)

    def keytab(self, principal):
        path = self.directory / f"{principal.replace('/', '-')}.keytab"
        run("kadmin.local", "addprinc", "-randkey", principal)
        run("kadmin.local", "ktadd", "-k", path, principal)
        return path

    def ticket(self, principal):
        """The environment in which `principal` is logged in."""
        cache = self.directory / f"{principal}.cache"
        run("kinit", "-k", "-t", self.keytab(principal), "-c", cache, principal)
        return {"KRB5CCNAME": str(cache)}

    def stop(self):
        self.process.terminate()
        self.process.wait()
