"""The owner's password, as a hash in the state directory."""

import hashlib
import hmac
import os
import threading
import unicodedata
from pathlib import Path
from typing import Literal

import msgspec

from edge.system.errors import FacelatchError
from edge.system.private import write_private

SHORTEST, LONGEST = 10, 1000
_FILE = "page-password.json"
_ONE_AT_A_TIME = threading.Lock()  # each hash takes 16 MB


class Password(msgspec.Struct, frozen=True):
    format: Literal[1]
    salt: bytes
    digest: bytes

    def matches(self, typed: str) -> bool:
        return hmac.compare_digest(self.digest, _hash(typed, self.salt))

    def sign(self, text: str) -> str:
        """Good until the password is set again."""
        return hmac.new(self.digest, text.encode(), "sha256").hexdigest()


def read_password(state: Path) -> Password | None:
    """A damaged file is like none: it lets nobody in, and `facelatch setup` mends it."""
    try:
        return msgspec.json.decode((state / _FILE).read_bytes(), type=Password)
    except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
        return None


def write_password(state: Path, password: Password) -> None:
    with write_private(state / _FILE) as file:
        file.write(msgspec.json.encode(password))


def new_password(typed: str, again: str) -> Password:
    if not SHORTEST <= len(typed.strip()) <= LONGEST:
        raise FacelatchError(f"a password has {SHORTEST} to {LONGEST:,} characters.")
    if len(set(typed)) < 5 or typed in "01234567890" * 2 or typed.lower() in "qwertyuiop":
        raise FacelatchError("that password is among the first that anyone would try.")
    if typed != again:
        raise FacelatchError("the two passwords differ.")
    salt = os.urandom(16)
    return Password(1, salt, _hash(typed, salt))


def _hash(typed: str, salt: bytes) -> bytes:
    # A phone and a terminal may compose accents differently, and phones add a space.
    secret = unicodedata.normalize("NFKC", typed.strip()).encode(errors="replace")
    with _ONE_AT_A_TIME:
        return hashlib.scrypt(secret, salt=salt, n=1 << 14, r=8, p=5, dklen=32)
