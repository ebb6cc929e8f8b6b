"""What a person can show: a card, a PIN or a face."""

import hashlib
import re
from enum import StrEnum
from typing import NamedTuple

import msgspec

from edge.domain.errors import UnreadableCardError
from edge.system.errors import FacelatchError

PIN_DIGITS = range(6, 13)


class Factor(StrEnum):
    FACE = "face"
    CARD = "card"
    PIN = "pin"


class _Credential(msgspec.Struct, frozen=True, tag=str.lower, omit_defaults=True, gc=False):
    """Each has a `key`, by which the door finds its holder."""


class Card(_Credential, frozen=True):
    number: str
    """As "facility:number"."""
    bits: int | None = None
    """The length of its Wiegand frame. If nobody has said, a frame of either length matches."""

    @property
    def key(self) -> str:
        return self.number

    def __str__(self) -> str:
        return f"{self.number}/{self.bits}" if self.bits else self.number


class Pin(_Credential, frozen=True):
    digest: bytes
    salt: bytes
    """A door gives all its PINs one salt, so that one slow hash finds a PIN's holder."""

    @property
    def key(self) -> bytes:
        return self.digest


class Taught(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A picture that an owner has added to a face."""

    source: str
    """A digest of the file or the journal entry that it came from."""
    time: float
    """Pictures that were taught together have the same."""
    in_use: bool = True
    """One that has made way for a newer picture stays until the next teaching, for an undo."""


class Face(_Credential, frozen=True):
    id: str
    """Its templates and portraits are filed under this, and verdicts name it."""
    approved: bool = True
    label: str | None = None
    """Its name in the bundle that brought it. None if it was enrolled at a door."""
    taught: tuple[Taught, ...] = ()
    """Oldest first. They are the last files among its portraits, in this order."""
    untaught_id: str | None = None
    """The id that it had before it was taught."""

    @property
    def origin(self) -> str:
        """The id of the enrolment or training behind it, whatever has been taught since."""
        return self.untaught_id or self.id

    @property
    def key(self) -> str:
        return self.id


Credential = Card | Pin | Face


class Reading(NamedTuple):
    """What a reader has sent."""

    card: Card | None = None
    pins: tuple[Pin, ...] = ()
    """What was typed, hashed with each salt in use."""
    may_be_pin: bool = False
    """Some keypads send a PIN as a card's number, which must then never be shown or stored."""


def card_of(number: int, bits: int | None = None) -> Card:
    """From a reader's 24 or 32 data bits."""
    return Card("{}:{}".format(*divmod(number, 1 << 16)), bits)


def parse_card(text: str) -> Card:
    """Cards are printed with the two numbers, or with one that joins them. The two may be followed
    by the frame's length, as in 123:45678/26."""
    found = re.fullmatch(r"(?:(\d{1,5}) ?[:,/-] ?)?(\d{1,10})(?: ?/ ?(26|34))?", text.strip())
    if found:
        number, bits = (int(found[1] or 0) << 16) + int(found[2]), int(found[3] or 0) or None
        fits = 0 < number < 1 << ((bits or 34) - 2)
        if fits and (found[1] is None or int(found[2]) < 1 << 16):
            return card_of(number, bits)
    raise UnreadableCardError(text)


def check_pin(pin: str) -> None:
    if not (pin.isascii() and pin.isdigit() and len(pin) in PIN_DIGITS):
        raise FacelatchError(f"a PIN is {PIN_DIGITS[0]} to {PIN_DIGITS[-1]} digits.")
    if is_easy_pin(pin):
        raise FacelatchError("that PIN is among the first that anyone would try. Choose another.")


def is_easy_pin(pin: str) -> bool:
    in_a_row = pin in "0123456789" * 3 or pin in "9876543210" * 3
    return in_a_row or pin in (pin + pin)[1:-1] or len(set(pin)) < 3


def hash_pin(pin: str, salt: bytes) -> Pin:
    return Pin(hashlib.scrypt(pin.encode(), salt=salt, n=1 << 14, r=8, p=1, dklen=16), salt)
