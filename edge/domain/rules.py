"""The one record of who may enter. It is never changed in place, so threads can share it."""

import hashlib
import os
from datetime import date, datetime, tzinfo
from enum import StrEnum
from typing import Literal

import msgspec

from edge.domain.dates import instants
from edge.domain.schedule import Schedule, covers
from edge.system.moment import ClockWord, Moment

CLOCK_UNKNOWN = "clock not set"
UNKNOWN_PERSON = "not on the list"


class Factor(StrEnum):
    FACE = "face"
    CARD = "card"
    PIN = "pin"


class Entry(StrEnum):
    """What a person has to show."""

    ANY = "any"
    CARD_OR_PIN = "card-or-pin"
    FACE_AND_CARD = "face+card"
    FACE_AND_PIN = "face+pin"

    def counts(self, shown: Factor) -> bool:
        return self is Entry.ANY or shown in self

    def besides(self, shown: Factor) -> Factor | None:
        """What else must be shown with this."""
        pair = self.split("+")
        return Factor(pair[pair[0] == shown]) if len(pair) == 2 else None


class Standing(StrEnum):
    """From the least strict to the most."""

    ALLOWED = "allowed"
    SUSPENDED = "suspended"
    REVOKED = "revoked"


class Mode(StrEnum):
    NORMAL = "normal"
    HOLD_OPEN = "hold-open"
    LOCKDOWN = "lockdown"


class Consent(msgspec.Struct, frozen=True):
    note: str
    time: float
    by: str


class Person(msgspec.Struct, frozen=True, omit_defaults=True):
    standing: Standing = Standing.ALLOWED
    face: Literal["none", "waiting", "allowed"] = "none"
    entry: Entry = Entry.ANY
    schedule: Schedule | None = None
    starts: datetime | None = None
    ends: datetime | None = None
    """Both on the site's wall clock."""
    cards: tuple[str, ...] = ()
    pin: bytes | None = None
    consent: Consent | None = None
    changed: int = 0
    """The generation of the rules in which the owner last edited this."""

    @property
    def is_timed(self) -> bool:
        return (self.schedule, self.starts, self.ends) != (None, None, None)

    @property
    def revision(self) -> str:
        """Differs after any change. It is shown to clients, so no PIN goes into it."""
        shown = msgspec.structs.replace(self, pin=self.pin and b"set")
        return hashlib.sha256(msgspec.json.encode(shown)).hexdigest()[:16]

    def has_expired(self, unix_time: float, zone: tzinfo | None) -> bool:
        return self.ends is not None and unix_time >= instants(self.ends, zone)[0]

    def refusal(self, local: datetime | None, holidays: frozenset[date]) -> str | None:
        if self.standing is not Standing.ALLOWED:
            return self.standing.value
        if not self.is_timed:
            return None
        if local is None:
            return CLOCK_UNKNOWN
        if self.starts and local.timestamp() < instants(self.starts, local.tzinfo)[-1]:
            return "not yet valid"
        if self.has_expired(local.timestamp(), local.tzinfo):
            return "expired"
        if self.schedule is not None and not covers(self.schedule, local, holidays):
            return "holiday" if local.date() in holidays else "outside the schedule"
        return None


class Hold(msgspec.Struct, frozen=True):
    """The door is held open for `seconds` from a moment, which is kept on both clocks."""

    seconds: float
    boot: str
    steady: float
    unix: float | None

    def left(self, now: Moment) -> float:
        if now.boot == self.boot:
            passed = now.steady - self.steady
        elif now.local and self.unix is not None:
            passed = now.local.timestamp() - self.unix
        else:
            return 0
        return self.seconds - passed if 0 <= passed < self.seconds else 0


class Rules(msgspec.Struct, frozen=True):
    generation: int = 0
    door: bytes = msgspec.field(default_factory=lambda: os.urandom(16))
    """Tells this card's own backups from another's. No restore changes it."""
    salt: bytes = msgspec.field(default_factory=lambda: os.urandom(16))
    """Of the PINs."""
    people: dict[str, Person] = {}
    forgotten: frozenset[str] = frozenset()
    """A `mark` of each name, so that no bundle or backup brings it back."""
    erasing: frozenset[str] = frozenset()
    """Forgotten people whose traces are still on the disk."""
    withdrawn: frozenset[str] = frozenset()
    """Cards that were taken from someone, which no backup may give back."""
    holidays: frozenset[date] = frozenset()
    lockdown: bool = False
    hold: Hold | None = None
    hold_schedule: Schedule | None = None
    schedule_off_until: float = 0.0
    """A mode set by hand replaces the hold schedule for the rest of those hours. Unix time."""
    clock_word: ClockWord | None = None
    had_bundle: bool = False
    lost: bool = False
    """The stored rules were damaged, and the owner has not yet put any back."""

    def refusal(self, name: str, factor: Factor | None, local: datetime | None) -> str | None:
        """Why this person may not come in now. With no `factor`, whatever they show."""
        person = self.people.get(name)
        if self.lockdown:
            return Mode.LOCKDOWN.value
        if self.lost:
            return "rules damaged"
        if person is None or (factor is Factor.FACE and person.face == "none"):
            return UNKNOWN_PERSON
        if refusal := person.refusal(local, self.holidays):
            return refusal
        if factor is Factor.FACE and person.face == "waiting":
            return "waiting for approval"
        if factor and not person.entry.counts(factor):
            return f"needs {person.entry}"
        return None

    def holder(self, credential: str | bytes) -> str | None:
        """Whose card, or whose hashed PIN, this is."""
        for name, person in self.people.items():
            if credential == person.pin or credential in person.cards:
                return name
        return None

    @property
    def needs_clock(self) -> bool:
        return self.hold_schedule is not None or any(
            person.is_timed and person.standing is Standing.ALLOWED
            for person in self.people.values()
        )

    def has_forgotten(self, name: str) -> bool:
        return bool(self.forgotten) and mark(name) in self.forgotten


def mark(name: str) -> str:
    return hashlib.sha256(b"forgotten " + name.encode()).hexdigest()[:32]
