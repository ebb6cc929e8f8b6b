"""A person, and the roster of them all."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, ValuesView
from copy import copy
from datetime import date, datetime, tzinfo
from enum import StrEnum

import msgspec
from msgspec.structs import replace

from edge.domain.credentials import Card, Credential, Face, Factor, Pin
from edge.domain.dates import instants
from edge.domain.errors import AmbiguousNameError, UnknownPersonError
from edge.domain.names import folded, visible
from edge.domain.schedule import NEVER, Schedule, covers

CLOCK_UNKNOWN = "clock not set"
USED_UP = "used up"


class AuthMode(StrEnum):
    """Which factors a person has to show."""

    ANY = "any"
    CARD_OR_PIN = "card-or-pin"
    FACE_AND_CARD = "face+card"
    FACE_AND_PIN = "face+pin"

    def counts(self, shown: Factor) -> bool:
        return self is AuthMode.ANY or shown in self

    def besides(self, shown: Factor) -> Factor | None:
        """What else must be shown with this."""
        pair = self.split("+")
        return Factor(pair[pair[0] == shown]) if len(pair) == 2 else None


class Standing(StrEnum):
    """From the least strict to the most."""

    ALLOWED = "allowed"
    SUSPENDED = "suspended"
    REVOKED = "revoked"

    def or_stricter(self, other: "Standing") -> "Standing":
        return max(self, other, key=list(Standing).index)


class Consent(msgspec.Struct, frozen=True, gc=False):
    note: str
    time: float
    by: str


class Version(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """Where and when an owner last edited a record. The default means never."""

    door: str = ""
    generation: int = 0


# gc=False: or each pass of the collector over 20,000 people would hold up the control loop.
class Person(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    id: str
    name: str
    former_names: tuple[str, ...] = ()
    """Older bundles and journal entries know them by these."""
    member_id: str | None = None
    """Their number in the owner's own records."""
    groups: tuple[str, ...] = ()
    """Their ids."""
    confined: bool = False
    """They came with a door that joined the site, and may use only doors that a group names."""
    standing: Standing = Standing.ALLOWED
    auth_mode: AuthMode = AuthMode.ANY
    schedule: Schedule | None = None
    """Their own hours, which add to their groups'."""
    starts: datetime | None = None
    ends: datetime | None = None
    """Both on the site's wall clock."""
    cards: tuple[Card, ...] = ()
    pin: Pin | None = None
    face: Face | None = None
    consent: Consent | None = None
    uses_left: int | None = None
    is_code: bool = False
    """They stand for a generated PIN, and leave the list once it is used up or has expired."""
    spent_at: float | None = None
    """When that was. They are kept for a while, so that the journal can name them."""
    version: Version = Version()

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name, *self.former_names)

    @property
    def credentials(self) -> tuple[Credential, ...]:
        return tuple(each for each in (*self.cards, self.pin, self.face) if each)

    @property
    def ways_in(self) -> tuple[str, ...]:
        """What would open the door for them, at a time when they may enter."""
        if self.standing is not Standing.ALLOWED:
            return ()
        held = zip(Factor, (self.face and self.face.approved, self.cards, self.pin), strict=True)
        usable = tuple(
            factor.value for factor, has in held if has and self.auth_mode.counts(factor)
        )
        if self.auth_mode.besides(Factor.FACE):
            return (self.auth_mode.value,) if len(usable) == 2 else ()
        return usable

    def is_timed(self, hours: Schedule | None) -> bool:
        return (hours, self.starts, self.ends) != (None, None, None)

    @property
    def revision(self) -> str:
        """Differs after any edit. It is shown to clients, so no PIN goes into it."""
        return hashlib.sha256(msgspec.json.encode(replace(self, pin=None))).hexdigest()[:16]

    def has_expired(self, unix_time: float, zone: tzinfo | None) -> bool:
        return self.ends is not None and unix_time >= instants(self.ends, zone)[0]

    def refusal(
        self, hours: Schedule | None, local: datetime | None, holidays: frozenset[date]
    ) -> str | None:
        """`hours` are theirs and their groups' together."""
        if self.standing is not Standing.ALLOWED:
            return self.standing.value
        if self.uses_left == 0:
            return USED_UP
        if hours == NEVER:
            return "no hours"
        if not self.is_timed(hours):
            return None
        if local is None:
            return CLOCK_UNKNOWN
        if self.starts and local.timestamp() < instants(self.starts, local.tzinfo)[-1]:
            return "not yet valid"
        if self.has_expired(local.timestamp(), local.tzinfo):
            return "expired"
        if hours is not None and not covers(hours, local, holidays):
            return "holiday" if local.date() in holidays else "outside the schedule"
        return None


class Roster(Mapping[str, Person]):
    """Everyone by id, indexed by credential and by name. It is never changed in place."""

    def __init__(self, people: Iterable[Person] = ()) -> None:
        self._people: dict[str, Person] = {}
        self._holders: dict[str | bytes, str] = {}
        self._named: dict[str, tuple[str, ...]] = {}
        self._salts: Counter[bytes] = Counter()
        self._members: dict[str, str] = {}
        self._codes: set[str] = set()
        for person in people:
            self._add(person)

    def __getitem__(self, person_id: str) -> Person:
        return self._people[person_id]

    def __iter__(self) -> Iterator[str]:
        return iter(self._people)

    def __len__(self) -> int:
        return len(self._people)

    def values(self) -> ValuesView[Person]:
        return self._people.values()

    @property
    def pin_salts(self) -> set[bytes]:
        """More than one only after a restore from another door."""
        return set(+self._salts)

    def updated(self, people: Iterable[Person] = (), without: Iterable[str] = ()) -> "Roster":
        changed = [person for person in people if person != self._people.get(person.id)]
        roster = Roster()
        vars(roster).update({name: copy(table) for name, table in vars(self).items()})
        for person_id in (*without, *(person.id for person in changed)):
            if person_id in roster._people:
                roster._remove(roster._people[person_id])
        for person in changed:
            roster._add(person)
        return roster

    def holder(self, key: str | bytes) -> Person | None:
        """`key` is a credential's."""
        return self._people.get(self._holders.get(key, ""))

    def holders(self, credential: Credential) -> list[Person]:
        """Whoever holds it, in any of its forms."""
        found = (self._holders.get(key) for key in credential.keys)
        return [self._people[person_id] for person_id in dict.fromkeys(found) if person_id]

    def member(self, member_id: str) -> Person | None:
        return self._people.get(self._members.get(folded(member_id), ""))

    def codes(self) -> list[Person]:
        return [self._people[person_id] for person_id in self._codes]

    @property
    def listed(self) -> int:
        """How many there are, less the spent codes."""
        return len(self) - sum(code.spent_at is not None for code in self.codes())

    def ever_named(self, name: str) -> list[Person]:
        """Those who have or had this name, in any case."""
        return [person for person in self._ever_named(name) if person.spent_at is None]

    def named(self, name: str) -> list[Person]:
        """Those who have this name now. Case matters only where it tells them apart."""
        alike = [p for p in self.ever_named(name) if folded(p.name) == folded(name)]
        return [person for person in alike if visible(person.name) == visible(name)] or alike

    def find(self, typed: str) -> Person:
        """By id, or by a name that only one person has."""
        found = [self._people[typed]] if typed in self._people else self.named(typed)
        found = found or [code for code in self._ever_named(typed) if code.spent_at is not None]
        if not found:
            raise UnknownPersonError(typed)
        if len(found) > 1:
            raise AmbiguousNameError(typed, sorted(person.id for person in found))
        return found[0]

    def _ever_named(self, name: str) -> list[Person]:
        return [self._people[person_id] for person_id in self._named.get(folded(name), ())]

    def _add(self, person: Person) -> None:
        self._people[person.id] = person
        self._holders.update((key, person.id) for each in person.credentials for key in each.keys)
        for name in set(map(folded, person.names)):
            self._named[name] = (*self._named.get(name, ()), person.id)
        if person.pin:
            self._salts[person.pin.salt] += 1
        if person.member_id:
            self._members[folded(person.member_id)] = person.id
        if person.is_code:
            self._codes.add(person.id)

    def _remove(self, person: Person) -> None:
        del self._people[person.id]
        for credential in person.credentials:
            for key in credential.keys:
                self._holders.pop(key, None)
        for name in set(map(folded, person.names)):
            if others := tuple(other for other in self._named.pop(name) if other != person.id):
                self._named[name] = others
        if person.pin:
            self._salts[person.pin.salt] -= 1
        self._members.pop(folded(person.member_id or ""), None)
        self._codes.discard(person.id)
