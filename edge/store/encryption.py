"""A backup is an age file under a passphrase, so `age --decrypt` opens it too."""

import hashlib
import itertools
import threading
import unicodedata
from collections.abc import Iterator
from typing import IO

import pyrage

from edge.domain.errors import NotABackupError
from edge.system.errors import FacelatchError

SHORTEST_PASSPHRASE = 10
_AGE = b"age-encryption.org/v1\n-> scrypt "
_VERSION_1 = b"facelatch-backup\x01"
_DERIVING = threading.Lock()  # age's scrypt takes hundreds of MB, so one at a time
_SALT, _CHUNK, _TAG = 16, 1 << 18, 16


def check_passphrase(passphrase: str) -> None:
    if len(passphrase) < SHORTEST_PASSPHRASE:
        raise FacelatchError(f"a passphrase needs at least {SHORTEST_PASSPHRASE} characters.")
    _as_text(passphrase)


def encrypt(plain: bytes, passphrase: str) -> bytes:
    with _DERIVING:
        return bytes(pyrage.passphrase.encrypt(plain, _as_text(passphrase)))


def decrypt(file: IO[bytes], passphrase: str) -> bytes:
    """Whole, so that the door never starts on a backup that turns out to be damaged."""
    start = file.read(len(_AGE))
    file.seek(0)
    if start.startswith(_VERSION_1):
        return b"".join(_decrypt_version_1(file, passphrase))
    if start != _AGE:
        raise NotABackupError
    try:
        with _DERIVING:
            return bytes(pyrage.passphrase.decrypt(file.read(), _as_text(passphrase)))
    except pyrage.DecryptError as error:
        raise _wrong_passphrase(f" ({error})") from None


def _decrypt_version_1(file: IO[bytes], passphrase: str) -> Iterator[bytes]:
    """ChaCha20-Poly1305 in chunks. Only the last is short, and its nonce says so."""
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

    header = file.read(len(_VERSION_1) + _SALT)
    secret = unicodedata.normalize("NFC", passphrase).encode(errors="surrogateescape")
    key = hashlib.scrypt(secret, salt=header, n=1 << 16, r=8, p=2, maxmem=1 << 27, dklen=32)
    for count in itertools.count():
        chunk = file.read(_CHUNK + _TAG)
        is_last = len(chunk) < _CHUNK + _TAG
        try:
            yield ChaCha20Poly1305(key).decrypt(
                count.to_bytes(11) + bytes([is_last]), chunk, header
            )
        except InvalidTag:
            raise _wrong_passphrase() from None
        if is_last:
            return


def _as_text(passphrase: str) -> str:
    """A phone and a terminal may compose accents differently."""
    try:
        return unicodedata.normalize("NFC", passphrase).encode().decode()
    except UnicodeEncodeError:
        raise FacelatchError("that text is not UTF-8. Check the terminal's encoding.") from None


def _wrong_passphrase(detail: str = "") -> FacelatchError:
    detail = " ".join(detail.split("\n"))
    return FacelatchError(f"the passphrase is wrong, or the backup is damaged{detail}.")
