"""One encrypted value: a header that names the format and the key, a random nonce, and the output
of ChaCha20-Poly1305. That cipher is quick on a Pi 4, which has no AES instructions."""

import hashlib
import os
from functools import cached_property
from typing import TYPE_CHECKING

from edge.system.at_rest import keyring
from edge.system.errors import FacelatchError

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

MARK = b"\x89FLATCH\x1a\n"
_VERSION = b"\1"
_ID_BYTES, _NONCE_BYTES = 8, 12
HEADER_BYTES = len(MARK) + len(_VERSION) + _ID_BYTES


class KeyMissingError(FacelatchError):
    """Unlike damage, this passes when the key comes back. Nothing may be deleted for it."""


class UndecryptableError(FacelatchError):
    """An encrypted value is damaged."""


def derive_key(material: bytes) -> bytes:
    from cryptography.hazmat.primitives.hashes import SHA256
    from cryptography.hazmat.primitives.kdf.hkdf import HKDF

    return HKDF(SHA256(), keyring.KEY_BYTES, None, b"facelatch at rest").derive(material)


def id_of(key: bytes) -> bytes:
    return hashlib.sha256(key).digest()[:_ID_BYTES]


def header_of(key_id: bytes) -> bytes:
    return MARK + _VERSION + key_id


def is_encrypted(value: bytes) -> bool:
    return value.startswith(MARK)


class Cipher:
    """With the keys that were held when it was first used."""

    def __init__(self, keys: list[bytes] | None = None) -> None:
        self._keys = keys

    def holds(self, key_id: bytes) -> bool:
        return header_of(key_id) in self._by_header

    def encrypt(self, key_id: bytes, plain: bytes, purpose: str) -> bytes:
        """It decrypts only for the same `purpose`, so it cannot stand in for another value."""
        header, nonce = header_of(key_id), os.urandom(_NONCE_BYTES)
        return header + nonce + self._aead(header).encrypt(nonce, plain, purpose.encode())

    def decrypt(self, value: bytes, purpose: str) -> bytes:
        aead, start = self._aead(value[:HEADER_BYTES]), HEADER_BYTES + _NONCE_BYTES
        from cryptography.exceptions import InvalidTag

        try:
            return aead.decrypt(value[HEADER_BYTES:start], value[start:], purpose.encode())
        except (InvalidTag, ValueError):
            raise UndecryptableError(f"the encrypted {purpose} is damaged.") from None

    def _aead(self, header: bytes) -> "ChaCha20Poly1305":
        if header not in self._by_header:
            raise KeyMissingError(
                "that is encrypted, and the door does not have its key. Give it the key again."
            )
        return self._by_header[header]

    @cached_property
    def _by_header(self) -> "dict[bytes, ChaCha20Poly1305]":
        if not (keys := self._keys or keyring.held()):
            return {}  # a door without encryption never loads the library
        from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

        return {header_of(id_of(key)): ChaCha20Poly1305(key) for key in keys}
