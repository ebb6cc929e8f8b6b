"""A backup is an age file under a passphrase, so `age --decrypt` opens it too.

The format is at https://c2sp.org/age. It is put together here because pyrage cannot stream under a
passphrase, and lets scrypt take as much memory as the processor can fill in a second or two.
"""

import base64
import hashlib
import hmac
import itertools
import os
import re
import threading
import unicodedata
from collections.abc import Iterator
from typing import IO

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from edge.domain.errors import NotABackupError
from edge.system.errors import FacelatchError

SHORTEST_PASSPHRASE = 10
_AGE = b"age-encryption.org/v1"
_AGE_HEADER = re.compile(
    rb"(age-encryption\.org/v1\n-> scrypt ([A-Za-z0-9+/]{22}) ([1-9]\d)\n([A-Za-z0-9+/]{43})\n"
    rb"---) ([A-Za-z0-9+/]{43})\n"
)
_VERSION_1 = b"facelatch-backup\x01"
_WORK_FACTOR = 16  # scrypt takes 2 ** 16 kB
_LARGEST_WORK_FACTOR = 18  # what the age program writes
_DERIVING = threading.Lock()  # so that two requests do not take twice the memory
_CHUNK, _CHUNK_VERSION_1, _SALT, _TAG = 1 << 16, 1 << 18, 16, 16


def check_passphrase(passphrase: str) -> None:
    if len(passphrase) < SHORTEST_PASSPHRASE:
        raise FacelatchError(f"a passphrase needs at least {SHORTEST_PASSPHRASE} characters.")
    _secret(passphrase)


def check_could_be_backup(start: bytes) -> None:
    if not start.startswith((_AGE + b"\n-> scrypt ", _VERSION_1)):
        raise NotABackupError


def encrypt_stream(plain: IO[bytes], passphrase: str) -> Iterator[bytes]:
    """Nothing is given before `plain` has been read from, so its failure can still be shown."""
    file_key, salt, nonce = os.urandom(16), os.urandom(_SALT), os.urandom(_SALT)
    wrapped = _wrapping(passphrase, salt, _WORK_FACTOR).encrypt(bytes(12), file_key, None)
    header = b"%b\n-> scrypt %b %d\n%b\n---" % (_AGE, _text(salt), _WORK_FACTOR, _text(wrapped))
    start = b"%b %b\n%b" % (header, _mac(file_key, header), nonce)
    cipher = ChaCha20Poly1305(_derive(file_key, nonce, b"payload"))
    for counter, chunk in _numbered_chunks(plain, _CHUNK):
        yield start + cipher.encrypt(counter, chunk, None)
        start = b""


def decrypt_stream(file: IO[bytes], passphrase: str) -> Iterator[bytes]:
    """From the file's start. Each chunk is genuine, but only the end shows that all are there."""
    file.seek(0)
    start = file.read(256)
    check_could_be_backup(start)
    try:
        if start.startswith(_VERSION_1):
            header = start[: file.seek(len(_VERSION_1) + _SALT)]
            secret = unicodedata.normalize("NFC", passphrase).encode(errors="surrogateescape")
            cipher, size = _scrypt(secret, header, 16, lanes=2), _CHUNK_VERSION_1
        else:
            header, cipher, size = b"", _read_age_header(file, start, passphrase), _CHUNK
        for counter, chunk in _numbered_chunks(file, size + _TAG):
            yield cipher.decrypt(counter, chunk, header)
    except InvalidTag:
        raise FacelatchError("the passphrase is wrong, or the backup is damaged.") from None


def _read_age_header(file: IO[bytes], start: bytes, passphrase: str) -> ChaCha20Poly1305:
    if not (found := _AGE_HEADER.match(start)):
        raise InvalidTag
    header, salt, work_factor, wrapped, mac = found.groups()
    if int(work_factor) > _LARGEST_WORK_FACTOR:
        raise FacelatchError(
            "that backup would take too much memory to open. On a computer, pass it through "
            "`age --decrypt` and then `age --passphrase`."
        )
    wrapping = _wrapping(passphrase, base64.b64decode(salt + b"=="), int(work_factor))
    file_key = wrapping.decrypt(bytes(12), base64.b64decode(wrapped + b"="), None)
    if not hmac.compare_digest(mac, _mac(file_key, header)):
        raise InvalidTag
    file.seek(found.end())
    return ChaCha20Poly1305(_derive(file_key, file.read(_SALT), b"payload"))


def _numbered_chunks(file: IO[bytes], size: int) -> Iterator[tuple[bytes, bytes]]:
    """Each with its nonce, which holds its number and says whether it is the last."""
    following = file.read(size)
    for count in itertools.count():
        chunk, following = following, file.read(size)
        yield count.to_bytes(11) + bytes([not following]), chunk
        if not following:
            return


def _wrapping(passphrase: str, salt: bytes, work_factor: int) -> ChaCha20Poly1305:
    return _scrypt(_secret(passphrase), _AGE + b"/scrypt" + salt, work_factor, lanes=1)


def _scrypt(secret: bytes, salt: bytes, work_factor: int, lanes: int) -> ChaCha20Poly1305:
    n = 1 << work_factor
    with _DERIVING:
        key = hashlib.scrypt(secret, salt=salt, n=n, r=8, p=lanes, maxmem=n << 11, dklen=32)
    return ChaCha20Poly1305(key)


def _derive(file_key: bytes, salt: bytes, purpose: bytes) -> bytes:
    return HKDF(SHA256(), 32, salt, purpose).derive(file_key)


def _mac(file_key: bytes, header: bytes) -> bytes:
    return _text(hmac.digest(_derive(file_key, b"", b"header"), header, "sha256"))


def _text(data: bytes) -> bytes:
    return base64.b64encode(data).rstrip(b"=")


def _secret(passphrase: str) -> bytes:
    """A phone and a terminal may compose accents differently."""
    try:
        return unicodedata.normalize("NFC", passphrase).encode()
    except UnicodeEncodeError:
        raise FacelatchError("that text is not UTF-8. Check the terminal's encoding.") from None
