"""Which person each row of a spreadsheet means: by member id, and failing that by name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress

from msgspec.structs import replace

from edge.domain.credentials import parse_card
from edge.domain.errors import UnreadableCardError
from edge.domain.imports.rows import Problem, Row, row_of
from edge.domain.names import folded, is_person_id, new_person_id, visible
from edge.domain.people import Person
from edge.domain.rules import Rules
from edge.system.text import printable

_PLAIN = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2011\u2013\u2014", "''\"\"----")
_BY_ID = "Put the member id or the id of the one whom you mean in the column 'member id'."


def exported_rows(rules: Rules, people: Iterable[Person]) -> Iterator[Row]:
    """Each can match nobody else."""
    named = _by_name_key(rules)
    for person in people:
        row = row_of(person, rules.groups)
        is_plain = visible(person.name) and printable(person.name) == person.name
        is_unique = is_plain and len(named[_name_key(person.name)]) == 1
        yield row if person.member_id or is_unique else replace(row, member_id=person.id)


def plain_punctuation(name: str) -> str:
    """A spreadsheet curls the apostrophe in O'Neil as it is typed."""
    return name if name.isascii() else name.translate(_PLAIN)


class Matching:
    def __init__(self, rules: Rules, rows: Iterable[Row]) -> None:
        self._rules = rules
        self._named = _by_name_key(rules)
        self.pairs: dict[str, tuple[Row, Person]] = {}
        """By person id. A newcomer has only an id and a name, and a row has only those of its
        name and member id that are to be kept."""
        self.problems: list[Problem] = []
        self.notes: list[str] = []
        by_name: dict[str, list[Row]] = defaultdict(list)
        for row in self._without_zeros(self._by_id(self._distinct(rows))):
            by_name[_name_key(row.name)].append(row)
        for alike in by_name.values():
            self._by_name(alike)

    def _distinct(self, rows: Iterable[Row]) -> list[Row]:
        first: dict[Row, Row] = {}
        for row in rows:
            if (earlier := first.setdefault(replace(row, number=0), row)) is not row:
                self.notes.append(f"Row {row.number} repeats row {earlier.number}.")
        return list(first.values())

    def _by_id(self, rows: list[Row]) -> list[Row]:
        """Each step returns the rows that it has not settled."""
        people, left = self._rules.people, []
        first: dict[str, Row] = {}
        for row in rows:
            if not (key := folded(row.member_id or "")):
                left.append(replace(row, member_id=None))
            elif (earlier := first.setdefault(key, row)) is not row:
                self._refuse(row, "member_id", f"row {earlier.number} has it too.")
            elif person := people.member(key) or people.get(key):
                self._pair(replace(row, member_id=None), person)
            elif is_person_id(key):  # exported by another door
                self._add(replace(row, member_id=None), key)
            else:
                left.append(row)
        return left

    def _without_zeros(self, rows: list[Row]) -> list[Row]:
        """A spreadsheet makes 007 into 7. But they may be two members, so more has to agree."""
        if not any(_number(row.member_id) for row in rows):
            return rows
        numbered: dict[str, list[Person]] = defaultdict(list)
        for person in self._rules.people.values():
            if number := _number(person.member_id):
                numbered[number].append(person)
        left = []
        for row in rows:
            alike = [p for p in numbered[_number(row.member_id)] if p.id not in self.pairs]
            name = _name_key(row.name)
            same = [p for p in alike if _name_key(p.name) == name or _shares_card(row, p)]
            if not alike:
                left.append(row)
            elif len(same) == 1:
                has_more = len(row.member_id or "") > len(same[0].member_id or "")
                self._pair(row if has_more else replace(row, member_id=None), same[0])
            else:
                theirs = f"{alike[0].name}'s {alike[0].member_id}"
                cause = f"only zeros tell it from {theirs}. If it is theirs, write it that way."
                self._refuse(row, "member_id", cause)
        return left

    def _by_name(self, rows: list[Row]) -> None:
        """The rows all have one name. Between namesakes, a card decides."""
        namesakes = self._named[_name_key(rows[0].name)]

        def candidates(row: Row) -> list[Person]:
            free = (person for person in namesakes if person.id not in self.pairs)
            return [person for person in free if not (row.member_id and person.member_id)]

        left = []
        for row in rows:
            if len(holders := [p for p in candidates(row) if _shares_card(row, p)]) == 1:
                self._pair(replace(row, name=holders[0].name), holders[0])
            else:
                left.append(row)
        unnumbered = [row for row in rows if not row.member_id]
        for row, found in [(row, candidates(row)) for row in left]:
            if not row.member_id and len(unnumbered) > 1:
                other = next(each for each in unnumbered if each is not row)
                cause = f"row {other.number} has that name too. Give each person a member id."
                self._refuse(row, "name", cause)
            elif not found:
                self._add(row, new_person_id())
            elif len(found) == len(left) == 1:
                self._pair(replace(row, name=found[0].name), found[0])
            else:
                ids = " or ".join(sorted(person.id for person in found)[:5])
                self._refuse(row, "name", f"it is unclear whether this row means {ids}. {_BY_ID}")

    def _add(self, row: Row, person_id: str) -> None:
        rules = self._rules
        is_gone = person_id in rules.forgotten or person_id in rules.removed
        if is_gone or any(map(rules.has_forgotten_name, (row.name, plain_punctuation(row.name)))):
            self.notes.append(
                f"Row {row.number} is left out, because this door has forgotten someone called "
                f"{row.name}. If they are back, or this is someone else, add them by hand first."
            )
            return
        if self._named[_name_key(row.name)]:
            self.notes.append(f"Row {row.number} adds another person called {row.name}.")
        self._pair(row, Person(person_id, row.name))

    def _pair(self, row: Row, person: Person) -> None:
        if (earlier := self.pairs.setdefault(person.id, (row, person))[0]) is not row:
            self._refuse(row, "name", f"row {earlier.number} means the same person.")

    def _refuse(self, row: Row, field: str, cause: str) -> None:
        self.problems.append(Problem.of(row, field, cause))


def _name_key(name: str) -> str:
    return plain_punctuation(folded(name))


def _by_name_key(rules: Rules) -> dict[str, tuple[Person, ...]]:
    """Codes are no part of a spreadsheet."""
    named: dict[str, tuple[Person, ...]] = defaultdict(tuple)
    for person in rules.people.values():
        if not person.is_code:
            named[_name_key(person.name)] += (person,)
    return named


def _number(member_id: str | None) -> str:
    return member_id.lstrip("0") if member_id and member_id.isdigit() else ""


def _shares_card(row: Row, person: Person) -> bool:
    with suppress(UnreadableCardError):  # which is reported with the row's other cells
        return any(parse_card(c).overlaps(held) for c in row.cards or () for held in person.cards)
    return False
