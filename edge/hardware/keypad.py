"""From a keypad's messages to the PINs that were typed."""

import math

from edge.domain.credentials import PIN_DIGITS, Card
from edge.hardware.reader import Key
from edge.system.errors import FacelatchError

_FORGET_KEYS_AFTER = 5.0
_WHOLE_PIN_DIGITS = range(PIN_DIGITS.start, 9)  # 24 bits hold 8 digits at most


def pins_in(card: Card) -> list[str]:
    """What a keypad that sends a PIN as a card may have had typed. Leading zeros are lost."""
    if card.bits not in (None, 26, 34):
        return []
    facility, number = map(int, card.number.split(":"))
    digits = str(facility << 16 | number)
    return sorted({digits.zfill(length) for length in _WHOLE_PIN_DIGITS})


def check_fits_a_card(pin: str) -> None:
    """For a keypad that sends a PIN as a 26-bit card. A longer one would arrive as another."""
    if len(pin) > _WHOLE_PIN_DIGITS[-1] or (pin.isdecimal() and int(pin) >= 1 << 24):
        raise FacelatchError("this door's keypad cannot send so long a PIN. Use 6 or 7 digits.")


class Keypad:
    """`#` ends a PIN, and `*` or a pause starts again."""

    def __init__(self) -> None:
        self._digits = ""
        self._pressed_at = -math.inf

    def press(self, key: Key, now: float) -> str | None:
        typed = self._digits if now - self._pressed_at <= _FORGET_KEYS_AFTER else ""
        self._pressed_at = now
        self._digits = (typed + key.label)[: PIN_DIGITS.stop] if key.label.isdigit() else ""
        return typed if typed and key.label == "#" else None
