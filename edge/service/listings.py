"""The rules, as a client may see them."""

from collections.abc import Collection
from datetime import datetime

from edge.domain.rules import Entry, Factor, Person, Rules, Standing
from edge.domain.schedule import Schedule, describe
from edge.service.context import Records
from edge.service.messages import Listing
from edge.store.portraits import albums_of


def listings(records: Records, rules: Rules, names: Collection[str]) -> list[Listing]:
    local, albums = records.clock.now().local, albums_of(records.places, names)
    ordered = sorted(names, key=str.casefold)
    return [_listing(rules, name, local, enrolled_here=name in albums) for name in ordered]


def described(schedule: Schedule | None) -> str | None:
    return None if schedule is None else describe(schedule)


def _listing(rules: Rules, name: str, local: datetime | None, *, enrolled_here: bool) -> Listing:
    person = rules.people[name]
    ways = _ways_in(person)
    by_face = Factor.FACE if person.face == "waiting" and not ways else None
    refusal = rules.refusal(name, by_face, local) or (None if ways else "no way in")
    starts, ends = (day and f"{day:%Y-%m-%d %H:%M}" for day in (person.starts, person.ends))
    return Listing(
        name,
        person.standing,
        person.face,
        person.entry,
        described(person.schedule),
        starts or None,
        ends or None,
        person.cards,
        person.pin is not None,
        person.consent,
        ways if person.standing is Standing.ALLOWED else (),
        refusal,
        enrolled_here,
        person.revision,
    )


def _ways_in(person: Person) -> tuple[str, ...]:
    has = {Factor.FACE: person.face == "allowed", Factor.CARD: person.cards, Factor.PIN: person.pin}
    usable = tuple(factor.value for factor in Factor if has[factor] and person.entry.counts(factor))
    if person.entry in (Entry.FACE_AND_CARD, Entry.FACE_AND_PIN):
        return (person.entry.value,) if len(usable) == 2 else ()
    return usable
