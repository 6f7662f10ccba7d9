"""Users and certificates for the tests of who gets in."""

import datetime
import ipaddress
import subprocess
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from harness import program

BOT_TOKEN = "bot-token-0123456789"


def write_config(folder: Path, more: str = "") -> str:
    """A configuration in which ana has the password "secret", and bot has BOT_TOKEN."""
    hashed = subprocess.run([program(), "hash-password"], input="secret\n", capture_output=True, text=True, check=True)
    path = folder / "flightd.toml"
    path.write_text(
        f"{more}\n[users.ana]\npassword_hash = '{hashed.stdout.strip()}'\n[users.bot]\ntokens = ['{BOT_TOKEN}']"
    )
    return str(path)


class Authority:
    """A certificate authority whose PEM files are in a folder."""

    def __init__(self, folder: Path, name: str = "authority") -> None:
        self._folder, self._name, self._key = folder, name, ec.generate_private_key(ec.SECP256R1())
        self.path = self._certify(name, self._key, x509.BasicConstraints(ca=True, path_length=None))

    def issue(self, name: str) -> tuple[str, str]:
        """The paths of a new certificate and its key, good for a client and for a server on loopback."""
        key, path = ec.generate_private_key(ec.SECP256R1()), self._folder / f"{self._name}-{name}.key"
        unencrypted = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        path.write_bytes(key.private_bytes(*unencrypted))
        hosts = [x509.DNSName("localhost"), x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]
        return self._certify(name, key, x509.SubjectAlternativeName(hosts)), str(path)

    def server_flags(self) -> list[str]:
        certificate, key = self.issue("localhost")
        return ["--tls-cert", certificate, "--tls-key", key]

    def _certify(self, name: str, key: ec.EllipticCurvePrivateKey, extension: x509.ExtensionType) -> str:
        subject, issuer = (x509.Name.from_rfc4514_string(f"CN={common}") for common in (name, self._name))
        now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
        builder = x509.CertificateBuilder(
            issuer, subject, key.public_key(), x509.random_serial_number(), now - day, now + day
        )
        certificate = builder.add_extension(extension, critical=False).sign(self._key, hashes.SHA256())
        path = self._folder / f"{self._name}-{name}.pem"
        path.write_bytes(certificate.public_bytes(serialization.Encoding.PEM))
        return str(path)
