"""A door's journal goes to its hub. The journal itself is the queue, and so outlasts a broker or
a hub that has lost its files. The hub's place in it is the time of the last entry that it has."""

import math
from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from edge.domain.site_records import SiteDoor
from edge.service.context import Caller, Context
from edge.service.messages.site_link import DoorReport, ReadUnsent
from edge.store.entries import BEGINNING, PAGE, Entry, Query, blanked, person_id_in
from edge.store.journal import JournalError

_BATCH = 200
_LONGEST_TEXT = 500
_CLOCK_SLACK_SECONDS = 3600
_LAST_TIME = 1e10  # any later could not be shown as a date


def read_unsent(door: Context, caller: Caller, request: ReadUnsent) -> list[Entry]:
    """At a door. If it lacks the hub's last entry, it starts from its own first."""
    door.writer.flush()
    at_that_time = Query(
        since=request.after, until=math.nextafter(request.after, math.inf), limit=1
    )
    last = door.journal.read(at_that_time) if request.after else []
    ids = door.rules.membership.former_ids if door.rules.membership else {}
    after = last[0].id if last else 0
    while entries := door.journal.read(Query(after=after, limit=_BATCH)):
        if sound := [entry for entry in entries if entry.time]:  # a damaged one has no time
            return [_as_sent(entry, ids) for entry in sound]
        after = entries[-1].id
    return []


def take_entries(door: Context, sender: SiteDoor, report: DoorReport) -> float | None:
    """At the hub. Only those that follow its last one, so that none is lost or doubled."""
    watch, entries = door.site, report.entries
    ends = watch.journal_ends
    if not entries and sender.id in ends:
        return ends[sender.id]
    with watch.journal_lock, suppress(JournalError):
        if sender.id not in ends:
            ends[sender.id] = door.journal.last_time_from(sender.name) or 0.0
        if entries and report.entries_after == ends[sender.id]:
            new = [entry for entry in entries if 0 < entry.time < _LAST_TIME]
            # A door whose card was rolled back has started again from its first entry.
            if new and (new[0].time <= ends[sender.id] or sender.id in watch.repeating):
                times = [entry.time for entry in new]
                known = set(_times_kept(door, sender, min(times), max(times)))
                new = [entry for entry in new if entry.time not in known]
                (watch.repeating.add if known else watch.repeating.discard)(sender.id)
            # Read lazily, under the journal's lock, so that no erasure can come in between.
            door.journal.append_from(sender.name, (_as_kept(entry, door) for entry in new))
            ends[sender.id] = entries[-1].time
    return ends.get(sender.id)


def _times_kept(door: Context, sender: SiteDoor, first: float, last: float) -> Iterator[float]:
    query = Query(since=first, until=math.nextafter(last, math.inf), after=BEGINNING, limit=PAGE)
    while page := door.journal.read(query):
        yield from (entry.time for entry in page if entry.door == sender.name)
        query = replace(query, after=page[-1].id)


def _as_sent(entry: Entry, ids: dict[str, str]) -> Entry:
    person, nearest = (
        value and ids.get(person_id_in(value), value) for value in (entry.person, entry.nearest)
    )
    return replace(entry, person=person, nearest=nearest, reason=entry.reason[:_LONGEST_TEXT])


def _as_kept(entry: Entry, door: Context) -> Entry:
    # An entry from the future would keep every later one from expiring.
    is_known = entry.clock_known and entry.time < door.clock.time() + _CLOCK_SLACK_SECONDS
    entry = blanked(entry, door.rules.forgotten)
    return replace(entry, id=None, clock_known=is_known, picture=None)
