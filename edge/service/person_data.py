"""All that the door holds about one person, to give to that person."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import chain

import msgspec
from msgspec.structs import replace

from edge.domain.changes import Fields
from edge.domain.imports.rows import HEADINGS, row_of
from edge.domain.people import Person
from edge.domain.rules import Rules
from edge.service.context import Caller, Context
from edge.service.enrolment import portraits
from edge.service.listings import listings
from edge.service.messages.faces import GetPortraits
from edge.service.messages.person_data import (
    Mention,
    Portrait,
    RuleChange,
    Subject,
    WritePersonData,
)
from edge.store.entries import BEGINNING, Entry, Query, person_id_in

_PAGE = 1000  # the journal and the rules are locked while one is read


def write_person_data(door: Context, caller: Caller, request: WritePersonData) -> None:
    rules = door.rules
    person = rules.people.find(request.name)
    [listing] = listings(door, rules, [person])
    invitation = door.gallery.invitations.of(person.id)
    consent = listing.consent or (invitation.consent if invitation else None)
    listing = replace(listing, consent=consent and replace(consent, by=""))
    door.writer.flush()
    for record in chain(
        [Subject(listing, person.former_names, door.clock.time(), door.time_zone)],
        map(Portrait, portraits(door, caller, GetPortraits(person.id))),
        map(Portrait, chain.from_iterable(door.gallery.invitations.portraits(person.id))),
        _mentions(door, person),
        _changes(door, rules, person),
    ):
        caller.file.write(msgspec.json.encode(record) + b"\n")
    caller.file.flush()
    door.note(caller.actor, "data exported", person.id)


def _mentions(door: Context, person: Person) -> Iterator[Mention]:
    theirs = [value for value in (person.id, *person.names) if person_id_in(value) == person.id]
    own = _entries(door, Query(pictures=True), theirs)
    refusals = _entries(door, Query(kinds=("deny",)))  # only these have a nearest match
    alike = (entry for entry in refusals if entry.nearest in theirs and entry.person not in theirs)
    for e in heapq.merge(own, alike, key=lambda entry: entry.id or 0):
        only_resembled = e.person not in theirs
        yield Mention(
            e.id or 0, e.time, e.clock_known, e.event, e.reason, only_resembled, e.score, e.picture
        )


def _entries(door: Context, query: Query, subjects: Sequence[str] = ()) -> Iterator[Entry]:
    after: int | None = BEGINNING
    while page := door.journal.read(replace(query, after=after, limit=_PAGE), subjects):
        yield from page
        after = page[-1].id


def _changes(door: Context, rules: Rules, person: Person) -> Iterator[RuleChange]:
    after = 0
    while page := door.live.changes(after, _PAGE):
        for change in page:
            if change.person_id == person.id:
                states = (_readable(rules, each) for each in (change.before, change.after))
                yield RuleChange(change.time, change.action, *states)
        after = page[-1].id


def _readable(rules: Rules, fields: Fields | None) -> Fields | None:
    """The log has them as they are stored. It says of a PIN only whether there is one."""
    if fields is None:
        return None
    stored = {key: value for key, value in fields.items() if key != "pin"}
    row = row_of(msgspec.convert({"name": "", **stored, "id": ""}, Person), rules.groups)
    shown: Fields = {}
    for key, value in fields.items():
        if key in HEADINGS:
            shown[HEADINGS[key]] = row.text(key)
        else:
            shown[key.replace("_", " ")] = _face(value) if key == "face" else value
    return shown


def _face(stored: Fields | None) -> str:
    """Its ids mean nothing outside the door."""
    return "" if stored is None else "stored" if stored.get("approved", True) else "waiting"
