"""Reading the journal, the live events and the change log."""

import time

from msgspec.structs import replace

from edge.domain.changes import ChangeRecord
from edge.domain.dates import instants, parse_local
from edge.domain.errors import UnknownPersonError
from edge.domain.names import FORGOTTEN, folded
from edge.domain.people import Person, Roster
from edge.domain.rules import Rules
from edge.service.context import Caller, Context
from edge.service.directory import searchable
from edge.service.messages.history import (
    GetEvents,
    GetPicture,
    Log,
    News,
    Note,
    ReadChanges,
    ReadLog,
)
from edge.service.search import matching
from edge.store.entries import PAGE, Entry, person_id_in
from edge.system.errors import FacelatchError

_MOST_MEANT = 200  # the journal looks each of them up


def read_log(door: Context, caller: Caller, request: ReadLog) -> Log:
    query, rules, zone = request.query, door.rules, door.clock.zone
    if request.since:
        query = replace(query, since=instants(parse_local(request.since), zone)[0])
    if request.until:
        query = replace(query, until=instants(parse_local(request.until, is_end=True), zone)[-1])
    subjects = [FORGOTTEN] if query.person == FORGOTTEN else []
    if query.person and not subjects:
        meant = people_meant(door, caller, rules, query.person)
        subjects = [v for p in meant for v in (p.id, *p.names) if person_id_in(v) == p.id]
    door.writer.flush()
    entries = [named(entry, rules.people) for entry in door.journal.read(query, subjects)]
    return Log(entries, door.time_zone)


def read_changes(door: Context, caller: Caller, request: ReadChanges) -> list[ChangeRecord]:
    return door.live.changes(request.after, PAGE)


def events(door: Context, caller: Caller, request: GetEvents) -> News:
    return door.link.events(request.after, door.clock.time() - time.monotonic())


def picture(door: Context, caller: Caller, request: GetPicture) -> bytes | None:
    door.link.catch_up()  # an event is announced a moment before its picture is held
    return door.gallery.visitors.of(request.event)


def note(door: Context, caller: Caller, request: Note) -> None:
    door.note(caller.actor, request.what)


def people_meant(door: Context, caller: Caller, rules: Rules, typed: str) -> list[Person]:
    """Whoever has exactly this id or name, or else all whom a search for it finds."""
    people = rules.people
    if exact := [people[typed]] if typed in people else people.named(typed):
        return exact
    spent = [code for code in people.codes() if code.spent_at is not None]
    if exact := [code for code in spent if folded(code.name) == folded(typed)]:
        return exact
    found = [row.person for row in matching(rules, caller, door.directory.rows(rules), typed)]
    found += [code for code in spent if searchable(typed.strip()) in searchable(code.name)]
    if not found or not typed.strip():
        raise UnknownPersonError(typed)
    if len(found) > _MOST_MEANT:
        raise FacelatchError(f"{typed!r} fits {len(found):,} people. Give more of the name.")
    return found


def named(entry: Entry, people: Roster) -> Entry:
    """With people's present names in place of their ids."""
    person, nearest = (
        people.get(person_id_in(value)) if value else None
        for value in (entry.person, entry.nearest)
    )
    return replace(
        entry,
        person=person.name if person else entry.person,
        nearest=nearest.name if nearest else entry.nearest,
        person_id=person.id if person else None,
    )
