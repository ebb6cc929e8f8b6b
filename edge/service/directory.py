"""Everyone in the order of their names, kept ready for searching and paging."""

import bisect
import sys
import threading
import unicodedata
from collections import Counter
from datetime import datetime
from operator import attrgetter
from typing import NamedTuple

import msgspec

from edge.domain.changes import changed_people
from edge.domain.people import Person
from edge.domain.printed_cards import joined_number
from edge.domain.rules import Rules


class Row(msgspec.Struct, frozen=True, gc=False):
    """What a scan over everyone reads is here, and not a step away in the person."""

    order: str
    """Unique."""
    text: str
    cards: str
    terms: str
    """Equal for people whom the rules treat alike, apart from their groups and dates."""
    groups: tuple[str, ...]
    starts: datetime | None
    ends: datetime | None
    person: Person


class Index(NamedTuple):
    """Without spent codes. It is never changed afterwards."""

    rows: list[Row]
    members: Counter[str]
    """By a group's id."""
    waiting: frozenset[str]
    """The ids of those whose face waits for approval."""


class Directory:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._rules = Rules()
        self._index = Index([], Counter(), frozenset())

    def rows(self, rules: Rules) -> list[Row]:
        return self.index(rules).rows

    def index(self, rules: Rules) -> Index:
        with self._lock:
            if rules.people is not self._rules.people:
                self._index, self._rules = self._brought_up_to(rules), rules
            return self._index

    def _brought_up_to(self, rules: Rules) -> Index:
        rows, members, waiting = (
            self._index.rows[:],
            self._index.members.copy(),
            set(self._index.waiting),
        )
        # One at a time: a sort would hold the GIL, and with it the relay.
        for person_id, before, after in changed_people(self._rules, rules):
            if before and before.spent_at is None:
                del rows[place_of(order_of(before), rows)]
                members.subtract(before.groups)
                waiting.discard(person_id)
            if after and after.spent_at is None:
                rows.insert(place_of((row := _row(after)).order, rows), row)
                members.update(after.groups)
                if after.face and not after.face.approved:
                    waiting.add(person_id)
        return Index(rows, members, frozenset(waiting))


def place_of(order: str, rows: list[Row]) -> int:
    return bisect.bisect_left(rows, order, key=attrgetter("order"))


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
    groups = tuple(map(sys.intern, person.groups))
    return Row(
        order_of(person), text, cards, _terms(person), groups, person.starts, person.ends, person
    )


def _terms(person: Person) -> str:
    """All that `refusal_now` reads, but for groups and dates. Equal texts share their memory."""
    standing = (person.standing, person.uses_left == 0, person.schedule)
    ways_in = (person.auth_mode, person.ways_in, person.face and person.face.approved)
    return sys.intern(msgspec.json.encode((standing, ways_in)).decode())
