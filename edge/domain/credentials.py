"""What a person can show: a card, a PIN or a face."""

import hashlib
import re
from enum import StrEnum
from typing import NamedTuple

import msgspec

from edge.domain.errors import UnreadableCardError
from edge.system.errors import FacelatchError

PIN_DIGITS = range(6, 13)
DATA_BITS = {26: 24, 32: 32, 34: 32, 35: 32, 37: 35, 56: 56, 58: 56}
"""By the length of a card's frame. The rest is parity."""

_HID_NUMBER_BITS = {35: 20, 37: 19}  # the facility code has the rest
_UID_BITS = 56
_CARD = re.compile(
    r"""(?: (?: (?P<facility>\d{1,5}) [ ]?[:,/-][ ]? )? (?P<number>\d{1,11})
          | 0x (?P<hex> [0-9a-f]{1,8} | [0-9a-f]{13,14} )
          | (?=.*[a-f]) (?P<plain_hex> [0-9a-f]{8} | [0-9a-f]{14} )
          | (?P<bytes> [0-9a-f]{2} (?: (?: [ :-][0-9a-f]{2} ){3} ){1,2} )
        ) (?: [ ]?/[ ]? (?P<bits>26|32|34|35|37|56|58) )?""",
    re.VERBOSE | re.IGNORECASE,
)


class Factor(StrEnum):
    FACE = "face"
    CARD = "card"
    PIN = "pin"


class _Credential(msgspec.Struct, frozen=True, tag=str.lower, omit_defaults=True, gc=False):
    """The door finds its holder by any of its `keys`, so no two people may share one."""

    @property
    def key(self) -> str | bytes:
        raise NotImplementedError

    @property
    def keys(self) -> tuple[str | bytes, ...]:
        return (self.key,)


class Card(_Credential, frozen=True):
    number: str
    """As "facility:number", or a 7-byte UID as "0x04A22B1A7C5D80". A 35- or 37-bit card's ends in
    its length, because a shorter card with the same two numbers is another card."""
    bits: int | None = None
    """The length of its frame, if that is known. A frame of no other length then matches."""
    printed: bool = False
    """It was given as the ten digits printed on it, of which a 26-bit reader sends only a part."""

    @property
    def key(self) -> str:
        return self.number

    @property
    def keys(self) -> tuple[str, ...]:
        """Each `number` under which a reader may send it."""
        if self.bits or self.number.startswith("0x"):
            return (self.number,)
        facility, number = map(int, self.number.split(":"))
        if number >= 1 << 16:
            forms = (_pair(facility, number, bits) for bits in _HID_NUMBER_BITS)
            return (self.number, *(form.number for form in forms if form))
        short = _pair(facility & 0xFF, number, 26) if self.printed else None
        return (self.number, short.number) if short else (self.number,)

    def matches(self, frame: "Card") -> bool:
        """Whether the reader could have sent `frame` for this card."""
        if self.printed and frame.number != self.number and frame.bits != 26:
            return False  # it would have sent all ten digits
        return frame.number in self.keys and self.bits in (None, frame.bits)

    def overlaps(self, other: "Card") -> bool:
        return not set(self.keys).isdisjoint(other.keys)

    def __str__(self) -> str:
        if self.printed:
            facility, number = map(int, self.number.split(":"))
            return f"{facility << 16 | number:010}"
        is_missing = self.bits and self.bits not in _HID_NUMBER_BITS
        return f"{self.number}/{self.bits}" if is_missing else self.number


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
    time: float | None = None
    """The earliest that it can have been shown, on the steady clock."""


def card_of(data: int, bits: int | None = None) -> Card:
    """From a frame's data bits."""
    if bits and DATA_BITS[bits] == _UID_BITS:
        return Card(f"0x{data:014X}", bits)
    facility, number = divmod(data, 1 << _HID_NUMBER_BITS.get(bits or 0, 16))
    return Card(f"{facility}:{number}" + (f"/{bits}" if bits in _HID_NUMBER_BITS else ""), bits)


def parse_card(text: str) -> Card:
    """A facility code and a number, one number that joins them, or a UID in hexadecimal. Any may
    be followed by the frame's length, as in 123:45678/26."""
    card = None
    if found := _CARD.fullmatch(text.strip()):
        bits = int(found["bits"] or 0) or None
        if found["facility"]:
            card = _pair(int(found["facility"]), int(found["number"]), bits)
        elif found["number"]:
            card = _decimal(int(found["number"]), bits)
        else:
            digits = found["hex"] or found["plain_hex"] or re.sub("[ :-]", "", found["bytes"])
            card = _hexadecimal(digits, bits)
    if card is None:
        raise UnreadableCardError(text)
    return card


def _fitting(data: int, bits: int | None) -> Card | None:
    room = DATA_BITS[bits or 34]
    return card_of(data, bits) if room != _UID_BITS and 0 < data < 1 << room else None


def _pair(facility: int, number: int, bits: int | None) -> Card | None:
    width = _HID_NUMBER_BITS.get(bits or 0, 16)
    if number < 1 << width:
        return _fitting(facility << width | number, bits)
    if bits is None and any(_pair(facility, number, each) for each in _HID_NUMBER_BITS):
        return Card(f"{facility}:{number}")
    return None


def _decimal(data: int, bits: int | None) -> Card | None:
    if 1 << 24 <= data < 1 << 32:
        if bits is None:
            return Card(card_of(data).number, printed=True)
        if bits == 26:
            return _fitting(data & 0xFFFFFF, bits)
    return _fitting(data, bits)


def _hexadecimal(digits: str, bits: int | None) -> Card | None:
    """Never cut short: readers differ in which bytes of a UID they keep."""
    data = int(digits, 16)
    if len(digits) <= 8:
        return _fitting(data, bits)
    is_uid = data and DATA_BITS[bits or _UID_BITS] == _UID_BITS
    return Card(card_of(data, _UID_BITS).number, bits) if is_uid else None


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
