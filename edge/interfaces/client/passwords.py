"""Checking and hashing an administrator's password, so that the door never sees one."""

import hashlib
import hmac
import os
import threading
import unicodedata

from edge.domain.accounts import Secret
from edge.system.errors import FacelatchError
from edge.system.processes import call

SHORTEST, LONGEST = 10, 1000
_LEAST_SCORE = 3  # zxcvbn's, for 10^8 guesses
_JUDGING_SECONDS = 30
_ONE_AT_A_TIME = threading.Lock()  # a hash takes 16 MB, and so does zxcvbn


def new_password(typed: str, again: str, name: str = "") -> Secret:
    """`name` is the administrator's, which a guesser would try."""
    if not SHORTEST <= len(typed.strip()) <= LONGEST:
        raise FacelatchError(f"a password has {SHORTEST} to {LONGEST:,} characters.")
    if typed != again:
        raise FacelatchError("the two passwords differ.")
    job = [_normalised(text).decode() for text in (typed, name)]
    with _ONE_AT_A_TIME:
        score = call("edge.interfaces.client.strength", job, int, _JUDGING_SECONDS)
    if score < _LEAST_SCORE:
        raise FacelatchError(
            "that password is common, or easy to guess. Try three or four unrelated words."
        )
    return hashed(typed, os.urandom(16))


def matches(password: Secret, typed: str) -> bool:
    return hmac.compare_digest(password.digest, hashed(typed, password.salt).digest)


def hashed(typed: str, salt: bytes) -> Secret:
    with _ONE_AT_A_TIME:
        digest = hashlib.scrypt(_normalised(typed), salt=salt, n=1 << 14, r=8, p=5, dklen=32)
    return Secret(salt, digest)


def _normalised(typed: str) -> bytes:
    """A phone and a terminal may compose accents differently, and phones add a space."""
    return unicodedata.normalize("NFKC", typed.strip()).encode(errors="replace")
