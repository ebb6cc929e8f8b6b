"""Cards and PINs."""

import hashlib
import re

from edge.system.errors import FacelatchError

PIN_DIGITS = range(6, 13)


def card_of(number: int) -> str:
    """A reader's 24 or 32 data bits, as "facility:number"."""
    return "{}:{}".format(*divmod(number, 1 << 16))


def parse_card(text: str) -> str:
    """Cards are printed with the two numbers, or with one that joins them."""
    found = re.fullmatch(r"(?:(\d{1,5}) ?[:,/-] ?)?(\d{1,10})", text.strip())
    if found:
        number = (int(found[1] or 0) << 16) + int(found[2])
        if 0 < number < 1 << 32 and (found[1] is None or int(found[2]) < 1 << 16):
            return card_of(number)
    raise FacelatchError(
        f"cannot read the card {text!r}. Write it like 123:45678. To learn its number, run "
        "`sudo facelatch setup --card` and show it to the reader."
    )


def check_pin(pin: str) -> None:
    if not (pin.isascii() and pin.isdigit() and len(pin) in PIN_DIGITS):
        raise FacelatchError(f"a PIN is {PIN_DIGITS[0]} to {PIN_DIGITS[-1]} digits.")
    in_a_row = pin in "0123456789" * 3 or pin in "9876543210" * 3
    if in_a_row or pin in (pin + pin)[1:-1] or len(set(pin)) < 3:
        raise FacelatchError("that PIN is among the first that anyone would try. Choose another.")


def hash_pin(pin: str, salt: bytes) -> bytes:
    """One salt for the whole door, so that one slow hash finds a PIN's owner."""
    return hashlib.scrypt(pin.encode(), salt=salt, n=1 << 14, r=8, p=1, dklen=16)


class CardOrPin(str):
    """A card's number that may be a PIN, and so must never be shown or stored."""

    pin_hashes: tuple[bytes, ...] = ()
    """Of each PIN that it may be. Empty unless the keypad is known to send PINs this way."""
