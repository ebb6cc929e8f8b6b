"""Gathering journal entries into one message. The clock is passed in, and nothing here waits."""

import math
from collections.abc import Callable
from typing import NamedTuple

from edge.domain import events
from edge.domain.notifications import ALARMS, RINGS, STRANGERS, Recipient
from edge.store.entries import Entry

QUIET_SECONDS = 4.0
"""A burst has ended after this long. It is also time to recognise whoever has rung."""
LONGEST_SECONDS = 15.0
REPEAT_SECONDS = 30.0
"""A message that would only repeat a recent one waits until this long after it."""
MOST_LINES = 10
_LET_IN_SECONDS = 5.0
_VISIT_SECONDS = 15.0

_Key = tuple[str | None, str, str | None]
"""The door, the kind of entry, and the person or the alarm."""


class Item(NamedTuple):
    """Entries that are alike, and make one line."""

    first: Entry
    last: Entry
    times: int
    face: Entry | None
    """The entry whose picture goes with it."""


def alarm_name(entry: Entry) -> str | None:
    return entry.reason.partition(": ")[0] if entry.event in ("alarm", "clear") else None


def is_wanted(entry: Entry, recipient: Recipient) -> bool:
    if entry.event == "unlock":
        return entry.person in recipient.people
    if entry.event == "doorbell":
        return RINGS in recipient.events
    if alarm_name(entry):
        return ALARMS in recipient.events
    return STRANGERS in recipient.events and _is_stranger(entry)


class Burst:
    """However long a service is down, this holds one item for each door, person and alarm."""

    def __init__(self) -> None:
        self._items: dict[_Key, Item] = {}
        self._began = self._grew = -math.inf
        self._told: dict[_Key, float] = {}
        self._let_in: dict[str | None, Entry] = {}
        self._stranger: dict[str | None, Entry] = {}

    @property
    def items(self) -> list[Item]:
        """In the order of each one's last entry."""
        return list(self._items.values())

    @property
    def due(self) -> float:
        """When the message should go."""
        if not self._items:
            return math.inf
        ended = min(self._grew + QUIET_SECONDS, self._began + LONGEST_SECONDS)
        told = min(self._told.get(key, -math.inf) for key in self._items)
        return max(ended, told + REPEAT_SECONDS)

    def add(self, entry: Entry, recipient: Recipient, now: float) -> None:
        """Give it every entry: those that are not wanted tell who has rung."""
        self._note_visitor(entry)
        if not is_wanted(entry, recipient):
            return
        face: Entry | None = None if alarm_name(entry) else entry
        if entry.event == "doorbell":
            face = _near(self._stranger.get(entry.door), entry, _VISIT_SECONDS)
            if not face and _near(self._let_in.get(entry.door), entry, _LET_IN_SECONDS):
                return
        if not self._items:
            self._began = now
        self._grew = now
        key = entry.door, entry.event, alarm_name(entry) or entry.person
        old = self._items.pop(key, Item(entry, entry, 0, None))
        self._items[key] = Item(old.first, entry, old.times + 1, face)

    def keep_only(self, is_kept: Callable[[Entry], bool]) -> None:
        self._items = {key: item for key, item in self._items.items() if is_kept(item.last)}

    def shortlist(self) -> list[Item]:
        """What fits in a message: the newest, and alarms before anything else."""
        items = self.items
        by_worth = sorted(range(len(items)), key=lambda n: bool(alarm_name(items[n].last)))
        return [items[n] for n in sorted(by_worth[-MOST_LINES:])]

    def mark_sent(self, now: float) -> None:
        recent = {key: at for key, at in self._told.items() if now - at < REPEAT_SECONDS}
        self._told = recent | dict.fromkeys(self._items, now)
        self._items = {}

    def _note_visitor(self, entry: Entry) -> None:
        """A ring is a stranger's, unless someone is let in just then and no stranger is seen."""
        key = entry.door, "doorbell", None
        ring = self._items.get(key)
        if _is_stranger(entry):
            self._stranger[entry.door] = entry
            if ring and _near(ring.last, entry, _VISIT_SECONDS):
                self._items[key] = ring._replace(face=entry)
        elif entry.event == "unlock" and entry.person:
            self._let_in[entry.door] = entry
            if ring and not ring.face and _near(ring.first, entry, _LET_IN_SECONDS):
                del self._items[key]


def _is_stranger(entry: Entry) -> bool:
    refusal = events.Deny(entry.reason, entry.person, score=entry.score, by=entry.by)
    return entry.event == refusal.kind and events.is_stranger(refusal)


def _near(other: Entry | None, entry: Entry, seconds: float) -> Entry | None:
    return other if other and abs(other.time - entry.time) <= seconds else None
