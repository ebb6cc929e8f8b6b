"""Making a new hub's keys."""

import secrets
from datetime import UTC, datetime

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519

from edge.domain.site_records import HubKeys


def new_hub_keys() -> HubKeys:
    """The certificate is pinned, so it needs no name. It is valid at any time that a Pi with no
    clock could believe in."""
    tls_key, signing_key = (
        ec.generate_private_key(ec.SECP256R1()),
        ed25519.Ed25519PrivateKey.generate(),
    )
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "facelatch")])
    start, end = datetime(1970, 1, 1, tzinfo=UTC), datetime(9999, 1, 1, tzinfo=UTC)
    builder = x509.CertificateBuilder(
        name, name, tls_key.public_key(), x509.random_serial_number(), start, end
    )
    pem = tls_key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return HubKeys(
        signing_key=signing_key.private_bytes_raw(),
        public_key=signing_key.public_key().public_bytes_raw(),
        certificate=builder.sign(tls_key, hashes.SHA256()).public_bytes(serialization.Encoding.DER),
        tls_key=pem.decode(),
        secret=secrets.token_bytes(32),
        password=secrets.token_hex(16),
    )
