"""Undoing what a spreadsheet does to member ids and cards. `ValueError` says why it cannot be."""

import re
from collections.abc import Iterable
from decimal import Decimal

from edge.domain.credentials import parse_card
from edge.domain.errors import UnreadableCardError

_AS_TEXT = "Format the column as text, and type it again."
_WHOLE = re.compile(r"(\d+)[.,]00?")
_GROUPED = re.compile(r"[1-9]\d{0,2}([,.' \u00a0\u202f\u2019])\d{3}(?:\1\d{3})*(?:[.,]00?)?")
_EXPONENT = re.compile(r"\d(?:[.,]\d+)?e\+\d\d?", re.IGNORECASE)
_TIME = re.compile(r"(\d+):(\d\d)(?::00)?\s?([ap]m)?", re.IGNORECASE)
_TWO_READINGS = re.compile(r"[1-9]\d{0,2},\d{3}|\d{4,5}, \d{1,5}")
_CARD_SEPARATOR = re.compile(r"[;|\r\n]")


def whole_number(cell: str) -> str:
    """1234.0 and 1,234 as 1234. Other text stays as it is."""
    if found := _WHOLE.fullmatch(cell):
        return found[1]
    if _GROUPED.fullmatch(cell):
        return re.sub(r"[.,]00?$|\D", "", cell)
    if _EXPONENT.fullmatch(cell):
        number = Decimal(cell.replace(",", "."))
        if number.as_tuple().exponent != 0:
            raise ValueError(f"the spreadsheet has rounded it, and its digits are lost. {_AS_TEXT}")
        return f"{number:f}"
    return cell


def has_thousands(cells: Iterable[str]) -> bool:
    """Whether a column of cards shows that its commas mark thousands, as in 8,106,606."""
    with_commas = [cell for cell in cells if "," in cell]
    is_shown = any(cell.count(",") > 1 for cell in with_commas)
    return is_shown and all(map(_GROUPED.fullmatch, with_commas))


def cards_in(cell: str, *, thousands: bool) -> list[str]:
    cards = []
    cell = whole_number(cell) if thousands else cell
    for part in filter(None, map(str.strip, _CARD_SEPARATOR.split(cell))):
        if _TWO_READINGS.fullmatch(part):
            raise ValueError(
                "the comma is ambiguous. Write a facility code and its number like 123:45678, "
                "and put a semicolon between cards."
            )
        if card := _card(part):
            cards.append(card)
            continue
        several = [_card(each) for each in re.split(r",\s+|[,\s]+(?=\d+:)", part)]
        if not all(several):
            raise ValueError(f"cannot read it as a card, such as 123:45678. {_AS_TEXT}")
        cards += filter(None, several)
    return cards


def _card(text: str) -> str | None:
    if found := _TIME.fullmatch(text):
        hour, half = int(found[1]), (found[3] or "").lower()
        text = f"{hour % 12 + 12 * (half == 'pm') if half else hour}:{found[2]}"
    # A comma parts a facility code from its number, so 12,0 is no 12.
    number = text if re.fullmatch(r"\d+,\d+", text) else whole_number(text)
    try:
        return str(parse_card(number))
    except UnreadableCardError:
        return None
