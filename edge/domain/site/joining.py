"""What becomes of a door's own people when it joins a site. They keep that door, and gain no
other."""

from collections.abc import Callable, Container
from itertools import chain, count
from typing import NamedTuple

from msgspec.structs import replace

from edge.domain import edits
from edge.domain.audience import Audience
from edge.domain.credentials import Credential
from edge.domain.group_edits import with_group
from edge.domain.groups import Group, group_named, hours_of
from edge.domain.names import id_from_name
from edge.domain.people import Person, Standing
from edge.domain.rules import Rules
from edge.domain.schedule import Schedule

_OTHER_LIMITS = ", whose hours and dates apply"
_GUESSED = (
    ". That goes only by the name that both were trained under. If they are two people, first add "
    "this one's face again"
)


class Joining(NamedTuple):
    rules: Rules
    notes: list[str]
    """One for each of the door's people, for whoever is asked to confirm."""
    barred: list[str]
    """The ids of those whom the site allows and the door did not, which it goes on refusing."""
    former_ids: dict[str, str]
    """For each of the door's ids that goes out of use, that person's id at the site."""
    needs_approval: bool
    """Somebody would lose something, get other limits, or be merged on a guess."""


def propose_joining(
    rules: Rules,
    door: Rules,
    name: str,
    group_id: str,
    has_template: Callable[[str], bool],
    same_faces: Container[str] = (),
) -> Joining:
    """`rules` are the hub's. The group with `group_id` is made for the door's people.
    `same_faces` are the ids of those whose template is the same on both sides."""
    people: dict[str, Person] = {}
    notes: list[str] = []
    warnings, barred, former_ids = [], [], {}
    groups: dict[Schedule | None, str] = {}

    def group_with(hours: Schedule | None) -> str:
        return groups.setdefault(hours, f"{group_id}-{len(groups)}" if groups else group_id)

    for theirs in door.people.values():
        if theirs.spent_at is not None:
            continue
        if theirs.id in rules.forgotten:
            warnings.append(f"{theirs.name}: was forgotten at the site, and is erased here too")
            continue
        ours = _same_person(rules, theirs)
        if ours:
            if theirs.standing is Standing.ALLOWED:
                group = group_with(_hours_to_bring(ours, name, rules))
                people[ours.id] = replace(ours, groups=(*ours.groups, group))
            else:
                barred.append(ours.id)
            doubts = "" if _limits(theirs, door) == _limits(ours, rules) else _OTHER_LIMITS
            doubts += _GUESSED if _shares_only_a_name(theirs, ours, same_faces) else ""
            merged = f"{theirs.name}: is {ours.name} at the site{doubts}"
            (warnings if doubts else notes).append(merged)
        person, losses = _brought(rules, door, theirs, ours, has_template)
        if person.credentials or not ours:
            people[person.id] = replace(person, groups=(group_with(None),))
            what = "keeps a second record, for what the site lacks" if ours else "keeps this door"
            notes.append(f"{theirs.name}: {what}")
        if theirs.id not in people and theirs.id not in rules.people:
            former_ids[theirs.id] = (ours or person).id
        warnings += [f"{theirs.name}: {loss}" for loss in losses]
    warnings += [
        f"{day} is not a holiday at the site" for day in sorted(door.holidays - rules.holidays)
    ]
    for hours, key in groups.items():
        label = f"People of {name}"
        labels = chain([label], (f"{label} ({number})" for number in count(2)))
        label = next(each for each in labels if not group_named(rules.groups, each))
        rules = with_group(rules, Group(key, label, hours, doors=(name,)))
    rules = edits.with_people(rules, people.values())
    return Joining(rules, notes + warnings, barred, former_ids, bool(warnings))


def _hours_to_bring(ours: Person, door: str, rules: Rules) -> Schedule | None:
    """If all their hours come from groups for other doors, they would have no limit here."""
    here = Audience.of(door, rules.groups, everyone=False).groups
    counted = tuple(
        key
        for key in ours.groups
        if key in here or not (key in rules.groups and rules.groups[key].is_for_named_doors)
    )
    is_limited = hours_of(replace(ours, groups=counted), rules.groups) is not None
    return None if is_limited else hours_of(ours, rules.groups)


def _limits(person: Person, rules: Rules) -> tuple[object, ...]:
    dates, hours = (person.starts, person.ends), hours_of(person, rules.groups)
    is_waiting = bool(person.face and not person.face.approved)
    return dates, hours, person.standing, person.auth_mode, person.uses_left, is_waiting


def _shares_only_a_name(theirs: Person, ours: Person, same_faces: Container[str]) -> bool:
    """A trained face's id is made from a name."""
    keys = {key for each in ours.credentials for key in each.keys}
    shared = [each for each in theirs.credentials if not keys.isdisjoint(each.keys)]
    face = theirs.face
    return bool(face and shared == [face] and face.label is not None and face.id not in same_faces)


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
    others = {p.name for c in theirs.credentials for p in rules.people.holders(c) if p is not ours}
    losses += [f"loses a credential that is {name}'s at the site" for name in sorted(others)]
    face = theirs.face if is_free(theirs.face) else None
    if face and not has_template(face.id):
        face = None
        losses.append("must have their face added again: it was trained for another model")
    person_id = theirs.id
    while person_id in rules.people or person_id in rules.removed:
        person_id = id_from_name(person_id + door.door)
    person = replace(
        theirs,
        id=person_id,
        member_id=None if rules.people.member(theirs.member_id or "") else theirs.member_id,
        standing=theirs.standing.or_stricter(ours.standing) if ours else theirs.standing,
        schedule=hours_of(theirs, door.groups),
        cards=tuple(card for card in theirs.cards if is_free(card) and card not in withdrawn),
        pin=theirs.pin if is_free(theirs.pin) else None,
        face=face,
        confined=True,
    )
    return person, losses
