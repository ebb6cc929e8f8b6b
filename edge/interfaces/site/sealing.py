"""The site's cryptography. The broker carries and stores nothing that it can read or forge."""

import hashlib
import hmac
import os
from typing import TypeVar

import msgspec
from cryptography.exceptions import InvalidSignature, InvalidTag
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

from edge.domain.site.update import Manifest
from edge.domain.site_records import Contact, PartRef, SiteDoor
from edge.system.errors import FacelatchError

Message = TypeVar("Message")

NONCE = 12
_MANIFEST = b"manifest"


class ForgedError(FacelatchError):
    def __str__(self) -> str:
        return "a message was damaged, forged or meant for another door."


def seal(key: bytes, purpose: bytes, message: object) -> bytes:
    """It opens only for the same `purpose`, so it cannot be played back as something else."""
    nonce = os.urandom(NONCE)
    return nonce + ChaCha20Poly1305(key).encrypt(nonce, msgspec.json.encode(message), purpose)


def unseal(key: bytes, purpose: bytes, sealed: bytes, kind: type[Message]) -> Message:
    try:
        plain = ChaCha20Poly1305(key).decrypt(sealed[:NONCE], sealed[NONCE:], purpose)
        return msgspec.json.decode(plain, type=kind)
    except (InvalidTag, ValueError, msgspec.DecodeError):
        raise ForgedError from None


def seal_manifest(signing_key: bytes, door: SiteDoor, manifest: Manifest) -> bytes:
    body = msgspec.json.encode(manifest)
    signature = Ed25519PrivateKey.from_private_bytes(signing_key).sign(body)
    return seal(door.key, _MANIFEST, (signature, msgspec.Raw(body)))


def open_manifest(contact: Contact, sealed: bytes) -> Manifest:
    signature, body = unseal(contact.key, _MANIFEST, sealed, tuple[bytes, msgspec.Raw])
    try:
        Ed25519PublicKey.from_public_bytes(contact.hub_key).verify(signature, bytes(body))
        return msgspec.json.decode(body, type=Manifest)
    except (InvalidSignature, msgspec.DecodeError):
        raise ForgedError from None


def seal_part(secret: bytes, content: bytes) -> tuple[PartRef, bytes]:
    """Equal content gives equal bytes, so doors with the same people share one copy. The key
    follows from the content, so it is never used for another, and needs no nonce."""
    key = hmac.digest(secret, b"part " + hashlib.sha256(content).digest(), "sha256")
    sealed = ChaCha20Poly1305(key).encrypt(bytes(NONCE), content, None)
    return PartRef(hashlib.sha256(sealed).digest(), key), sealed


def open_part(ref: PartRef, sealed: bytes) -> bytes:
    """The digest matters: another door may know the key."""
    if hashlib.sha256(sealed).digest() != ref.digest:
        raise ForgedError
    return ChaCha20Poly1305(ref.key).decrypt(bytes(NONCE), sealed, None)
