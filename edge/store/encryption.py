"""Encrypting a backup as a stream. The Pi has no AES instructions, hence ChaCha20."""

import hashlib
import itertools
import os
import unicodedata
from collections.abc import Iterator
from typing import IO

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

from edge.system.errors import FacelatchError

FORMAT_VERSION = 1
SHORTEST_PASSPHRASE = 10
_MAGIC = b"facelatch-backup"
_SALT, _CHUNK, _TAG = 16, 1 << 18, 16


def check_passphrase(passphrase: str) -> None:
    if len(passphrase) < SHORTEST_PASSPHRASE:
        raise FacelatchError(f"a passphrase needs at least {SHORTEST_PASSPHRASE} characters.")


def seal(plain: IO[bytes], passphrase: str) -> Iterator[bytes]:
    header = _MAGIC + bytes([FORMAT_VERSION]) + os.urandom(_SALT)
    cipher = _cipher(passphrase, header)
    yield header
    for nonce, chunk in _chunks(plain, _CHUNK):
        yield cipher.encrypt(nonce, chunk, header)


def unseal(sealed: IO[bytes], passphrase: str) -> Iterator[bytes]:
    header = sealed.read(len(_MAGIC) + 1 + _SALT)
    if not header.startswith(_MAGIC) or len(header) <= len(_MAGIC):
        raise FacelatchError("that file is no backup. Name one from `facelatch backup`.")
    if header[len(_MAGIC)] != FORMAT_VERSION:
        raise FacelatchError("that backup comes from a later facelatch. Upgrade this one.")
    cipher = _cipher(passphrase, header)
    try:
        for nonce, chunk in _chunks(sealed, _CHUNK + _TAG):
            yield cipher.decrypt(nonce, chunk, header)
    except InvalidTag:
        raise FacelatchError("the passphrase is wrong, or the backup is damaged.") from None


def _cipher(passphrase: str, header: bytes) -> ChaCha20Poly1305:
    secret = unicodedata.normalize("NFC", passphrase).encode(errors="surrogateescape")
    key = hashlib.scrypt(secret, salt=header, n=1 << 16, r=8, p=2, maxmem=1 << 27, dklen=32)
    return ChaCha20Poly1305(key)


def _chunks(file: IO[bytes], size: int) -> Iterator[tuple[bytes, bytes]]:
    """Only the last is short, and its nonce says so: a file that is cut anywhere fails."""
    for count in itertools.count():
        chunk = file.read(size)
        is_last = len(chunk) < size
        yield count.to_bytes(11) + bytes([is_last]), chunk
        if is_last:
            return
