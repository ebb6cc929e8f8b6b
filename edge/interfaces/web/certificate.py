"""Making the page's own certificate. The server runs this as a program, to stay small."""

import sys
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from edge.system.settings.web import as_address

_LIFE = timedelta(days=820)  # Apple's systems refuse more than 825, even of one that they trust
_BACKDATED = timedelta(days=2)
_RENEWED_BEFORE = timedelta(days=30)


def renewed(
    old: bytes, names: Sequence[str], addresses: Sequence[str], now: datetime, *, clock_known: bool
) -> bytes:
    """A key and a certificate, as PEM. A new one makes every browser warn again, so `old` is
    kept through a change of address, and whatever a doubtful clock says."""
    try:
        serialization.load_pem_private_key(old, None)
        present = x509.load_pem_x509_certificate(old)
        covered = present.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    except (ValueError, TypeError, x509.ExtensionNotFound):
        return _make([*names, *addresses], now)
    current = present.not_valid_before_utc <= now < present.not_valid_after_utc - _RENEWED_BEFORE
    if all(_subject(name) in covered for name in names) and (current or not clock_known):
        return old
    return _make([*names, *addresses], now)


def _subject(host: str) -> x509.GeneralName:
    address = as_address(host)
    return x509.IPAddress(address) if address else x509.DNSName(host)


def _make(hosts: Sequence[str], now: datetime) -> bytes:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, f"facelatch {hosts[0]}"[:64])])
    subjects = x509.SubjectAlternativeName(dict.fromkeys(map(_subject, [*hosts, "127.0.0.1"])))
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - _BACKDATED)
        .not_valid_after(now - _BACKDATED + _LIFE)
        .add_extension(subjects, critical=False)
        # A phone that trusts it must not thereby trust this key to vouch for other sites.
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return secret + certificate.public_bytes(pem)


if __name__ == "__main__":
    _names, _addresses, _known = map(str.split, sys.argv[1:4])
    _old, _now = sys.stdin.buffer.read(), datetime.now(UTC) + timedelta(seconds=float(sys.argv[4]))
    sys.stdout.buffer.write(renewed(_old, _names, _addresses, _now, clock_known=bool(_known)))
