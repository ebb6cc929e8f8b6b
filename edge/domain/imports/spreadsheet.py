"""The rules as a spreadsheet would have them. Its rows go through the same edits as a form's."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from msgspec.structs import replace

from edge.domain import edits
from edge.domain.credentials import Card, parse_card
from edge.domain.errors import UnreadableCardError
from edge.domain.imports.matching import Matching, plain_punctuation
from edge.domain.imports.rows import Problem, Row, row_of
from edge.domain.names import clean_name, folded, visible
from edge.domain.people import Person, Standing
from edge.domain.rules import Rules
from edge.domain.schedule import likely_slips
from edge.system.errors import FacelatchError
from edge.system.text import printable

Settings = dict[str, Any]
"""Some of an `Edit`'s fields."""


class Proposal(NamedTuple):
    people: dict[int, Person]
    """As they would be, by the number of their row."""
    problems: list[Problem]
    notes: list[str]


def propose_rows(rules: Rules, rows: Iterable[Row], *, by: str, unix_time: float) -> Proposal:
    matching = Matching(rules, rows)
    pairs = sorted(matching.pairs.values(), key=lambda pair: pair[0].number)
    editor = _Editor(rules, by, unix_time, matching.problems, matching.notes)
    cards = [editor.cards(row, person) for row, person in pairs]
    # Every card that the file takes away is free first, so that two rows can swap theirs.
    freed = [_with_only(person, held) for (_, person), held in zip(pairs, cards, strict=True)]
    without = replace(rules, people=rules.people.updated(p for p in freed if p.id in rules.people))
    people = {
        row.number: editor.edited(without, row, person, held)
        for (row, _), person, held in zip(pairs, freed, cards, strict=True)
    }
    return Proposal(people, matching.problems, matching.notes)


class _Editor:
    """Turns a row into an edit, and collects what is wrong with it."""

    def __init__(
        self, rules: Rules, by: str, unix_time: float, problems: list[Problem], notes: list[str]
    ) -> None:
        self._rules = rules
        self._by = by
        self._time = unix_time
        self._problems = problems
        self._notes = notes
        self._group_ids = {folded(group.name): group.id for group in rules.groups.values()}
        self._unknown_groups: set[str] = set()
        self._card_rows: dict[str, int] = {}
        self._schedules: set[str] = set()

    def cards(self, row: Row, person: Person) -> list[Card]:
        """Those that they are to hold. A card keeps what is known of it and the row leaves out,
        such as its length."""
        if row.cards is None:
            return list(person.cards)
        held, cards = {card.number: card for card in person.cards}, []
        for typed in row.cards:
            try:
                card = parse_card(typed)
            except UnreadableCardError as error:
                self._refuse(row, "cards", str(error))
                continue
            if card.number not in held and person.standing is Standing.REVOKED:
                self._note(row, f"{person.name} is revoked, and is not given card {card}.")
                continue
            first = min([self._card_rows.setdefault(key, row.number) for key in card.keys])
            if first != row.number:
                self._refuse(row, "cards", f"card {card} is in row {first} too, in some form.")
                continue
            had = held.get(card.number)
            if not had and not self._rules.withdrawn.isdisjoint(card.keys):
                self._note(row, f"card {card} was withdrawn. Make sure that it is not a lost one.")
            says_more = card.bits or (card.printed and not (had and had.bits))
            cards.append(had if had and not says_more else card)
        return cards

    def edited(self, rules: Rules, row: Row, person: Person, cards: list[Card]) -> Person:
        """A cell that reads as an export would write it is no edit."""
        now = row_of(person, rules.groups)
        try:
            if person.id not in rules.people:
                person = replace(person, name=clean_name(row.name))
            elif not _reads_the_same(row.name, person.name):
                person = edits.under_name(person, row.name)
        except FacelatchError as error:
            self._refuse(row, "name", str(error) if row.name else "every row needs a name.")
        new_cards = tuple(str(card) for card in cards if card not in person.cards)
        by_column: dict[str, Settings] = {
            "member_id": _differing(row, now, "member_id"),
            "groups": self._groups(row, person),
            "cards": {"add_cards": new_cards} if new_cards else {},
            "ends" if row.ends else "starts": _differing(row, now, "starts", "ends"),
            "schedule": _differing(row, now, "schedule"),
            "consent": _differing(row, now, "consent"),
        }
        if by_column["schedule"]:
            self._note_slips(row, now)
        if not (settings := {k: v for each in by_column.values() for k, v in each.items()}):
            return person
        try:
            return self._changed(rules, person, settings)
        except FacelatchError as error:
            for field, cause in self._faults(rules, person, by_column) or [("name", str(error))]:
                self._refuse(row, field, cause)
        return person

    def _faults(
        self, rules: Rules, person: Person, by_column: dict[str, Settings]
    ) -> list[tuple[str, str]]:
        """The columns that fail by themselves, and why."""
        faults = []
        for field in filter(by_column.get, by_column):
            try:
                self._changed(rules, person, by_column[field])
            except FacelatchError as error:
                faults.append((field, str(error)))
        return faults

    def _changed(self, rules: Rules, person: Person, settings: Settings) -> Person:
        edit = edits.Edit(**settings)
        return edits.changed(rules, person, edit, by=self._by, unix_time=self._time)

    def _groups(self, row: Row, person: Person) -> Settings:
        """No group is made: a misspelt one would have no hours, and so would limit nobody."""
        if row.groups is None:
            return {}
        wanted = []
        for name in row.groups:
            if group_id := self._group_ids.get(folded(name)):
                wanted.append(group_id)
            elif folded(name) not in self._unknown_groups:
                self._unknown_groups.add(folded(name))
                self._refuse(row, "groups", f"there is no group {name!r}. Add it first.")
        present = [each for each in person.groups if each in self._rules.groups]
        joined = tuple(each for each in wanted if each not in present)
        left = tuple(each for each in present if each not in wanted)
        return {"add_groups": joined, "remove_groups": left} if joined or left else {}

    def _note_slips(self, row: Row, now: Row) -> None:
        if row.schedule and row.schedule not in self._schedules:
            self._schedules.add(row.schedule)
            with suppress(FacelatchError):  # the edit reports it
                if doubt := likely_slips(row.schedule, now.schedule):
                    self._note(row, doubt)

    def _note(self, row: Row, text: str) -> None:
        self._notes.append(f"Row {row.number}: {text}")

    def _refuse(self, row: Row, field: str, cause: str) -> None:
        self._problems.append(Problem.of(row, field, cause))


def _with_only(person: Person, cards: list[Card]) -> Person:
    numbers = {card.number for card in cards}
    kept = tuple(card for card in person.cards if card.number in numbers)
    return person if kept == person.cards else replace(person, cards=kept)


def _differing(row: Row, now: Row, *fields: str) -> Settings:
    settings = {}
    for field in fields:
        cell = getattr(row, field)
        if cell is not None and not _reads_the_same(cell, getattr(now, field) or ""):
            settings[field] = cell
    return settings


def _reads_the_same(cell: str, stored: str) -> bool:
    if cell == stored or not stored:
        return cell == stored
    typed, *forms = (plain_punctuation(visible(text)) for text in (cell, stored, printable(stored)))
    return typed in forms
