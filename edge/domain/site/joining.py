"""What becomes of a door's own people when it joins a site. They keep that door, and gain no
other."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from edge.domain import edits
from edge.domain.credentials import Credential
from edge.domain.group_edits import with_group
from edge.domain.groups import Group, group_named, hours_of
from edge.domain.names import id_from_name
from edge.domain.people import Person, Standing
from edge.domain.rules import Rules


class Joining(NamedTuple):
    rules: Rules
    notes: list[str]
    """One for each of the door's people, for whoever is asked to confirm."""
    barred: list[str]
    """The ids of those whom the site allows and the door did not, which it goes on refusing."""


def propose_joining(
    rules: Rules, door: Rules, name: str, group_id: str, has_template: Callable[[str], bool]
) -> Joining:
    """`rules` are the hub's. The group with `group_id` is made for the door's people."""
    people: dict[str, Person] = {}
    notes, barred = [], []
    for theirs in door.people.values():
        if theirs.spent_at is not None:
            continue
        if theirs.id in rules.forgotten:
            notes.append(f"{theirs.name}: was forgotten at the site, and is erased here too")
            continue
        ours = _same_person(rules, theirs)
        if ours:
            if theirs.standing is Standing.ALLOWED:
                people[ours.id] = replace(ours, groups=(*ours.groups, group_id))
            else:
                barred.append(ours.id)
            notes.append(f"{theirs.name}: is {ours.name} at the site, whose hours and dates apply")
        person, losses = _brought(rules, door, theirs, ours, has_template)
        if person.credentials or not ours:
            people[person.id] = replace(person, groups=(group_id,))
            what = "keeps a second record, for what the site lacks" if ours else "keeps this door"
            notes.append(f"{theirs.name}: {what}")
        notes += [f"{theirs.name}: {loss}" for loss in losses]
    notes += [
        f"{day} is not a holiday at the site" for day in sorted(door.holidays - rules.holidays)
    ]
    if people:
        label = f"People of {name}"
        while group_named(rules.groups, label):
            label += " (again)"
        rules = with_group(rules, Group(group_id, label, doors=(name,)))
    return Joining(edits.with_people(rules, people.values()), notes, barred)


def _same_person(rules: Rules, theirs: Person) -> Person | None:
    """Two doors give one id to any two people who come under one name, so an id proves nothing."""
    return next((p for each in theirs.credentials for p in rules.people.holders(each)), None)


def _brought(
    rules: Rules,
    door: Rules,
    theirs: Person,
    ours: Person | None,
    has_template: Callable[[str], bool],
) -> tuple[Person, list[str]]:
    def is_free(credential: Credential | None) -> bool:
        return credential is not None and not rules.people.holders(credential)

    withdrawn = [card for card in theirs.cards if not rules.withdrawn.isdisjoint(card.keys)]
    losses = [f"loses card {card}, which the site has withdrawn" for card in withdrawn]
    face = theirs.face if is_free(theirs.face) else None
    if face and not has_template(face.id):
        face = None
        losses.append("must have their face added again: it was trained for another model")
    person_id = theirs.id
    while person_id in rules.people or person_id in rules.removed:
        person_id = id_from_name(person_id + door.door)
    standings = [theirs.standing, ours.standing if ours else Standing.ALLOWED]
    person = replace(
        theirs,
        id=person_id,
        member_id=None if rules.people.member(theirs.member_id or "") else theirs.member_id,
        standing=max(standings, key=list(Standing).index),
        schedule=hours_of(theirs, door.groups),
        cards=tuple(card for card in theirs.cards if is_free(card) and card not in withdrawn),
        pin=theirs.pin if is_free(theirs.pin) else None,
        face=face,
        confined=True,
    )
    return person, losses
