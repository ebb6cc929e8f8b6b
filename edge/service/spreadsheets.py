"""Exporting people as rows, and importing rows. The door never sees the spreadsheet itself."""

import hashlib
from collections.abc import Iterator
from typing import IO

import msgspec
from msgspec.structs import replace

from edge.domain.edits import with_people
from edge.domain.groups import hours_of
from edge.domain.imports.matching import exported_rows
from edge.domain.imports.review import APPROVE_ALL, review
from edge.domain.imports.rows import HEADINGS, MAX_ROWS, Row, row_of
from edge.domain.imports.spreadsheet import propose_rows
from edge.domain.people import Person
from edge.domain.rules import Rules
from edge.service.context import Caller, Context
from edge.service.listings import described
from edge.service.messages.spreadsheets import (
    CellChange,
    ExportedRow,
    ExportPeople,
    ImportAnswer,
    Imported,
    ImportPeople,
    RowChange,
    StalePreviewError,
)
from edge.system.errors import FacelatchError

_LONGEST_LINE = 1 << 16
_MOST_BYTES = 64 << 20


def export_people(door: Context, caller: Caller, request: ExportPeople) -> list[ExportedRow]:
    rules = door.rules
    people = [row.person for row in door.directory.rows(rules) if not row.person.is_code]
    rows = zip(people, exported_rows(rules, people), strict=True)
    door.note(caller.actor, "people exported")
    return [ExportedRow(person.id, row) for person, row in rows]


def import_people(door: Context, caller: Caller, request: ImportPeople) -> ImportAnswer:
    rows = list(_read_rows(caller.file))

    def plan(rules: Rules) -> tuple[Rules, ImportAnswer]:
        return _plan(rules, rows, request.widen, str(caller.actor), door.clock.time())

    # Before the rules are locked, or a lockdown would have to wait for it.
    planned_on = door.rules
    outcome, answer = plan(planned_on)
    if request.preview or not (imported := answer.imported):
        return answer
    if request.seen not in (None, imported.revision):
        raise StalePreviewError

    def apply(rules: Rules) -> Rules:
        if rules is planned_on:
            return outcome
        later, again = plan(rules)
        if not again.imported or again.imported.revision != imported.revision:
            raise StalePreviewError
        return later

    if imported.changes:
        added = sum(change.person_id is None for change in imported.changes)
        counts = f"{added:,} added, {len(imported.changes) - added:,} changed"
        door.commit(caller.actor, f"spreadsheet imported ({counts})", apply)
    return answer


def _read_rows(file: IO[bytes]) -> Iterator[Row]:
    """One at a time, because msgspec holds the GIL. An empty line ends them, so that a sender
    who dies halfway imports nothing."""
    decode, size, last = msgspec.json.Decoder(Row).decode, 0, 0
    for _ in range(MAX_ROWS + 1):
        if (line := file.readline(_LONGEST_LINE)) == b"\n":
            return
        if (size := size + len(line)) > _MOST_BYTES:
            break
        if not line.endswith(b"\n") or (row := decode(line)).number <= last:
            raise FacelatchError("the rows did not arrive whole, so nothing was changed.")
        last = row.number
        yield row
    raise FacelatchError(f"an import has at most {MAX_ROWS:,} rows and {_MOST_BYTES >> 20} MB.")


def _plan(
    rules: Rules, rows: list[Row], widen: bool, by: str, unix_time: float
) -> tuple[Rules, ImportAnswer]:
    proposal = propose_rows(rules, rows, by=by, unix_time=unix_time)
    if proposal.problems:
        return rules, ImportAnswer(None, proposal.problems)
    people = _differing(rules, proposal.people)
    approval = APPROVE_ALL if widen else None
    outcome, found = review(rules, with_people(rules, people.values()), approval)
    if found.withheld:  # made again, so that a withdrawn card that is not given stays withdrawn
        people = _differing(rules, {row: outcome.people[p.id] for row, p in people.items()})
        outcome = with_people(rules, people.values())
    changes = [_change(rules, row, person) for row, person in people.items()]
    digest = hashlib.sha256()
    for each in (*changes, *found.widenings, *found.locked_out):
        digest.update(msgspec.json.encode(each))
    in_file = {person.id for person in proposal.people.values()}
    absent = sum(not (p.is_code or p.id in in_file) for p in rules.people.values())
    unchanged = len(in_file) - len(changes)
    imported = Imported(changes, unchanged, absent, proposal.notes, found, digest.hexdigest())
    return outcome, ImportAnswer(imported, [])


def _differing(rules: Rules, people: dict[int, Person]) -> dict[int, Person]:
    return {
        row: person
        for row, person in people.items()
        if not (was := rules.people.get(person.id)) or replace(person, version=was.version) != was
    }


def _change(rules: Rules, row: int, person: Person) -> RowChange:
    was = rules.people.get(person.id)
    before, after = (row_of(p, rules.groups) for p in (was or Person("", person.name), person))
    cells = [
        CellChange(heading, before.text(field), after.text(field))
        for field, heading in HEADINGS.items()
        if getattr(before, field) != getattr(after, field)
    ]
    old, new = (p and (described(hours_of(p, rules.groups)) or "any") for p in (was, person))
    if old != new != after.schedule:
        cells.append(CellChange("hours", old or "", new or ""))
    return RowChange(row, was.name if was else person.name, was.id if was else None, tuple(cells))
