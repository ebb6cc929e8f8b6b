"""Everyone in the order of their names, kept ready for searching and paging."""

import bisect
import sys
import threading
import unicodedata
from typing import NamedTuple

import msgspec

from edge.domain.changes import changed_people
from edge.domain.people import Person
from edge.domain.printed_cards import joined_number
from edge.domain.rules import Rules


class Row(NamedTuple):
    order: str
    """Unique."""
    text: str
    cards: str
    terms: str
    """Equal for people whom the rules treat alike, apart from their dates."""
    person: Person


class Directory:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._rules = Rules()
        self._rows: list[Row] = []

    def rows(self, rules: Rules) -> list[Row]:
        """Without spent codes. The list is never changed afterwards."""
        with self._lock:
            if rules.people is not self._rules.people:
                rows = self._rows[:]
                # One at a time: a sort would hold the GIL, and with it the relay.
                for _, before, after in changed_people(self._rules, rules):
                    if before and before.spent_at is None:
                        del rows[bisect.bisect_left(rows, (order_of(before),))]
                    if after and after.spent_at is None:
                        bisect.insort(rows, _row(after))
                self._rules, self._rows = rules, rows
            return self._rows


def order_of(person: Person) -> str:
    return f"{person.name.casefold()}\0{person.id}"


def searchable(text: str) -> str:
    """So that "zoe" finds Zoë."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _row(person: Person) -> Row:
    cards = "\n".join(
        f"{card}\n{joined_number(card) or ''}" for card in map(str, person.cards)
    ).lower()
    text = searchable(f"{person.name}\n{person.member_id or ''}")
    return Row(order_of(person), text, cards, _terms(person), person)


def _terms(person: Person) -> str:
    """All that `refusal_now` reads, but for the dates. Equal texts share their memory."""
    standing = (person.standing, person.uses_left == 0, person.schedule, sorted(person.groups))
    ways_in = (person.auth_mode, person.ways_in, person.face and person.face.approved)
    return sys.intern(msgspec.json.encode((standing, ways_in)).decode())
