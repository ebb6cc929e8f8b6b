"""People, as a client may see them."""

from collections.abc import Iterable
from datetime import datetime

from edge.domain.credentials import Factor
from edge.domain.groups import hours_of
from edge.domain.people import Person
from edge.domain.rules import Rules
from edge.domain.schedule import Schedule, describe
from edge.service.context import Context
from edge.service.messages.people import Listing
from edge.store.portraits import PortraitStore


def listings(door: Context, rules: Rules, people: Iterable[Person]) -> list[Listing]:
    local, portraits = door.clock.now().local, door.gallery.portraits
    return [_listing(rules, person, local, portraits) for person in people]


def everyone(door: Context, rules: Rules) -> list[Listing]:
    return listings(door, rules, (row.person for row in door.directory.rows(rules)))


def refusal_now(rules: Rules, person: Person, local: datetime | None) -> str | None:
    face, ways = person.face, person.ways_in
    by_face = Factor.FACE if face and not face.approved and not ways else None
    return rules.refusal(person.id, by_face, local) or (None if ways else "no way in")


def described(schedule: Schedule | None) -> str | None:
    return None if schedule is None else describe(schedule)


def _listing(
    rules: Rules, person: Person, local: datetime | None, portraits: PortraitStore
) -> Listing:
    face = person.face
    starts, ends = (day and f"{day:%Y-%m-%d %H:%M}" for day in (person.starts, person.ends))
    return Listing(
        id=person.id,
        name=person.name,
        member_id=person.member_id,
        groups=tuple(rules.groups[each].name for each in person.groups if each in rules.groups),
        standing=person.standing,
        face="none" if face is None else "allowed" if face.approved else "waiting",
        entry=person.auth_mode,
        schedule=described(person.schedule),
        hours=described(hours_of(person, rules.groups)),
        starts=starts or None,
        ends=ends or None,
        cards=tuple(map(str, person.cards)),
        has_pin=person.pin is not None,
        uses_left=person.uses_left,
        is_code=person.is_code,
        consent=person.consent,
        ways_in=person.ways_in,
        refusal=refusal_now(rules, person, local),
        enrolled_here=face is not None and portraits.path(face.id).exists(),
        has_namesake=len(rules.people.named(person.name)) > 1,
        revision=person.revision,
    )
