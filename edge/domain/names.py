"""People's names, which are only labels, and the ids that are permanent."""

import hashlib
import os
import re
import unicodedata

from edge.system.errors import FacelatchError
from edge.system.text import printable

FORGOTTEN = "(forgotten)"
"""Stands in the journal for anyone who has been erased."""

_LONGEST = 255
_ID = re.compile(r"p-[0-9a-f]{12}")
# Unicode's default-ignorable characters, and the blank of Braille.
_INVISIBLE = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\u2800\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3"
    "\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)


def clean_name(typed: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if not 0 < len(visible(name)) <= len(name) <= _LONGEST or printable(name) != name:
        raise FacelatchError(f"a name is 1 to {_LONGEST} printable characters.")
    if folded(name) == FORGOTTEN or is_person_id(folded(name)):
        raise FacelatchError(f"{name!r} has a meaning of its own here. Choose another name.")
    return name


def visible(name: str) -> str:
    """Equal for names that differ only in spacing, composition or invisible characters."""
    if name.isascii():
        return " ".join(name.split())
    return unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", name).split()))


def folded(name: str) -> str:
    """Equal for namesakes, whatever their case."""
    return unicodedata.normalize("NFKC", visible(name)).casefold()


def name_hash(name: str) -> str:
    """What stays of a forgotten name."""
    return hashlib.sha256(b"forgotten " + name.encode()).hexdigest()[:32]


def is_person_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None


def person_id(digits: str) -> str:
    return f"p-{digits[:12]}"


def new_person_id() -> str:
    return person_id(os.urandom(6).hex())


def id_from_name(name: str) -> str:
    """For someone who arrives with a name alone, from a bundle or from version 1 of the rules.
    Every door gives them the same id, so that a restore finds them again."""
    return person_id(name_hash(name))


def new_group_id() -> str:
    return f"g-{os.urandom(6).hex()}"


def new_face_id() -> str:
    return os.urandom(16).hex()


def trained_face_id(person: str, label: str, training: str = "") -> str:
    """Training again gives the same id, and so keeps the face's approval, unless `training` is
    given to tell bundles apart."""
    return hashlib.sha256(f"{person} {training} {label}".encode()).hexdigest()[:32]
