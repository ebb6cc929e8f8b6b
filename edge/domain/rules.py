"""All that decides who may enter. It is never changed in place, so threads can share it."""

import os
from datetime import date, datetime
from enum import StrEnum

import msgspec

from edge.domain.accounts import Account
from edge.domain.audience import at_own_door
from edge.domain.credentials import Factor
from edge.domain.groups import Group, hours_of
from edge.domain.names import folded, is_person_id, name_hash
from edge.domain.people import Roster, Standing, Version
from edge.domain.schedule import ALWAYS, Schedule
from edge.domain.site_records import Hub, Membership
from edge.system.moment import Moment, OwnerTime

STALE_ROSTER = "no word from the hub"
UNKNOWN_PERSON = "not on the list"


class Mode(StrEnum):
    NORMAL = "normal"
    HOLD_OPEN = "hold-open"
    LOCKDOWN = "lockdown"


class Hold(msgspec.Struct, frozen=True):
    """A span of `seconds` from a moment, which is kept on both clocks."""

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
    """The id of the last change."""
    door: str = msgspec.field(default_factory=lambda: os.urandom(16).hex())
    """Tells this door's backups from another's. No restore changes it."""
    merged: dict[str, int] = {}
    """For each other door, the generation up to which its changes have been taken in."""
    salt: bytes = msgspec.field(default_factory=lambda: os.urandom(16))
    """For new PINs."""
    people: Roster = msgspec.field(default_factory=Roster)
    groups: dict[str, Group] = {}
    accounts: dict[str, Account] = {}
    """Administrators and tokens. They are this door's own, and no import changes them."""
    removed: frozenset[str] = frozenset()
    """The ids of removed groups and of spent codes, which no backup may bring back."""
    forgotten: frozenset[str] = frozenset()
    """Their ids, and a `name_hash` of their names, so that no import brings them back."""
    erasing: dict[str, str | None] = {}
    """The id and the face id of each forgotten person whose traces are still on the disk."""
    withdrawn: frozenset[str] = frozenset()
    """The numbers of cards that were taken from someone, which no backup may give back."""
    holidays: frozenset[date] = frozenset()
    hold_schedule: Schedule | None = None
    calendar_version: Version = Version()
    """Of the holidays and the hold schedule."""
    time_zone: str | None = None
    """From a backup. It applies only while door.toml names none."""
    lockdown: bool = False
    hold: Hold | None = None
    schedule_off_until: float = 0.0
    """A mode set by hand replaces the hold schedule for the rest of those hours. Unix time."""
    owner_time: OwnerTime | None = None
    lost: bool = False
    """The stored rules were damaged, and the owner has not yet put any back."""
    hub: Hub | None = None
    membership: Membership | None = None
    """On a site, a door has one of these two."""
    lease: Hold | None = None
    """Once it has run out with no word from the hub, nobody is admitted."""

    def refusal(self, person_id: str, factor: Factor | None, local: datetime | None) -> str | None:
        """Why this person may not come in now. With no `factor`, whatever they show."""
        person = self.people.get(person_id)
        if self.lockdown:
            return Mode.LOCKDOWN.value
        if self.lost:
            return "rules damaged"
        if person is None or (factor is Factor.FACE and person.face is None):
            return UNKNOWN_PERSON
        if self.hub and (person := at_own_door(person, self.hub.name, self.groups)) is None:
            return "only at other doors"
        if refusal := person.refusal(hours_of(person, self.groups), local, self.holidays):
            return refusal
        if factor is Factor.FACE and person.face and not person.face.approved:
            return "waiting for approval"
        if factor and not person.auth_mode.counts(factor):
            return f"needs {person.auth_mode}"
        return None

    @property
    def has_site(self) -> bool:
        return bool(self.hub or self.membership)

    def is_stale(self, now: Moment) -> bool:
        return self.lease is not None and not self.lease.left(now)

    @property
    def needs_clock(self) -> bool:
        """Asked with each status, so most people are passed over at a glance."""
        timed = {key for key, group in self.groups.items() if group.schedule not in (None, ALWAYS)}
        return self.hold_schedule is not None or any(
            person.standing is Standing.ALLOWED
            and person.spent_at is None
            and person.is_timed(hours_of(person, self.groups) or None)
            for person in self.people.values()
            if person.schedule or person.starts or person.ends or timed.intersection(person.groups)
        )

    @property
    def has_had_people(self) -> bool:
        had_codes = any(map(is_person_id, self.removed))
        return bool(self.people or self.forgotten or self.lost or self.membership or had_codes)

    @property
    def next_version(self) -> Version:
        """For a record that the change in hand edits."""
        return Version(self.door, self.generation + 1)

    def includes(self, version: Version) -> bool:
        """Whether that edit was made here, or has been taken in."""
        own = version.door == self.door
        return version.generation <= (self.generation if own else self.merged.get(version.door, 0))

    def has_forgotten_name(self, name: str) -> bool:
        return not self.forgotten.isdisjoint(map(name_hash, (name, folded(name))))
