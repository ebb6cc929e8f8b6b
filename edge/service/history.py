"""Reading the journal, the live events and the change log."""

import time

from msgspec.structs import replace

from edge.domain.changes import ChangeRecord
from edge.domain.dates import instants, parse_local
from edge.domain.names import FORGOTTEN
from edge.domain.people import Roster
from edge.service.context import Caller, Context
from edge.service.messages.history import GetEvents, Log, News, Note, ReadChanges, ReadLog
from edge.store.entries import PAGE, Entry, person_id_in


def read_log(door: Context, caller: Caller, request: ReadLog) -> Log:
    query, people, zone = request.query, door.rules.people, door.clock.zone
    if request.since:
        query = replace(query, since=instants(parse_local(request.since), zone)[0])
    if request.until:
        query = replace(query, until=instants(parse_local(request.until, is_end=True), zone)[-1])
    subjects = [FORGOTTEN] if query.person == FORGOTTEN else []
    if query.person and not subjects:
        person = people.find(query.person)
        subjects = [v for v in (person.id, *person.names) if person_id_in(v) == person.id]
    door.writer.flush()
    entries = [_named(entry, people) for entry in door.journal.read(query, subjects)]
    return Log(entries, door.time_zone)


def read_changes(door: Context, caller: Caller, request: ReadChanges) -> list[ChangeRecord]:
    return door.live.changes(request.after, PAGE)


def events(door: Context, caller: Caller, request: GetEvents) -> News:
    return door.link.events(request.after, door.clock.time() - time.monotonic())


def note(door: Context, caller: Caller, request: Note) -> None:
    door.note(caller.actor, request.what)


def _named(entry: Entry, people: Roster) -> Entry:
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
