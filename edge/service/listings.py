"""People, as a client may see them."""

import heapq
from collections.abc import Iterable
from datetime import datetime

from edge.domain.credentials import Factor
from edge.domain.people import Person
from edge.domain.rules import Rules
from edge.domain.schedule import Schedule, describe
from edge.service.context import Context
from edge.service.messages.people import Listing

_RUN = 2000


def listings(door: Context, rules: Rules, people: Iterable[Person]) -> list[Listing]:
    local, with_portraits = door.clock.now().local, door.gallery.portraits.face_ids()
    # A sort holds the GIL, and with it the relay, so each is kept short.
    found = [_listing(rules, person, local, with_portraits) for person in people]
    runs = (sorted(found[at : at + _RUN], key=_order) for at in range(0, len(found), _RUN))
    return list(heapq.merge(*runs, key=_order))


def _order(person: Listing) -> str:
    return f"{person.name.casefold()}\0{person.id}"


def described(schedule: Schedule | None) -> str | None:
    return None if schedule is None else describe(schedule)


def _listing(
    rules: Rules, person: Person, local: datetime | None, with_portraits: set[str]
) -> Listing:
    face, ways = person.face, person.ways_in
    by_face = Factor.FACE if face and not face.approved and not ways else None
    starts, ends = (day and f"{day:%Y-%m-%d %H:%M}" for day in (person.starts, person.ends))
    return Listing(
        id=person.id,
        name=person.name,
        standing=person.standing,
        face="none" if face is None else "allowed" if face.approved else "waiting",
        entry=person.auth_mode,
        schedule=described(person.schedule),
        starts=starts or None,
        ends=ends or None,
        cards=tuple(map(str, person.cards)),
        has_pin=person.pin is not None,
        consent=person.consent,
        ways_in=ways,
        refusal=rules.refusal(person.id, by_face, local) or (None if ways else "no way in"),
        enrolled_here=face is not None and face.id in with_portraits,
        has_namesake=len(rules.people.named(person.name)) > 1,
        revision=person.revision,
    )
