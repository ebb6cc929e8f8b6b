"""An import never widens access unasked. Every import passes through `review`."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from edge.domain.groups import Group, Groups, doors_of, hours_of
from edge.domain.people import AuthMode, Person, Standing
from edge.domain.rules import Rules
from edge.domain.schedule import NEVER, Schedule, describe, is_within

APPROVE_ALL = "all"


class Widening(msgspec.Struct, frozen=True, gc=False):
    person: str | None
    """Their name. None if it concerns the whole door."""
    what: str

    def __str__(self) -> str:
        return f"{self.person}: {self.what}" if self.person else self.what


class Review(msgspec.Struct, frozen=True):
    widenings: list[Widening]
    """What the import would let in that the door now refuses."""
    approval: str
    """Sent back with the request, it approves exactly these widenings."""
    withheld: bool
    """They were not approved, and are left out."""
    locked_out: list[str]
    """The names of those who have a way in now, and would have none."""


class ModelChange(NamedTuple):
    """How an import's model could widen access, which the rules alone do not show."""

    weakenings: Sequence[str] = ()
    """Of liveness and of the stranger rate. If they are withheld, the caller undoes them."""
    doubts: Mapping[str, str] = {}
    """By a person's id, why their face's new template may be somebody else's."""


_SAME_MODEL = ModelChange()


def review(
    rules: Rules, proposal: Rules, approval: str | None, model: ModelChange = _SAME_MODEL
) -> tuple[Rules, Review]:
    """The rules to go by: the proposal, less whatever would widen access without approval.

    Fields are judged one by one, so a new card counts even while its holder is suspended.
    """
    found = list(_widenings(rules, proposal, model)) if rules.has_had_people else []
    digest = hashlib.sha256()
    for subject, _, widening in found:
        digest.update(f"{subject} {widening}\n".encode())
    withheld = bool(found) and approval not in (APPROVE_ALL, digest.hexdigest())
    outcome = _without(found, rules, proposal) if withheld else proposal
    regrouped = outcome.groups != rules.groups
    locked_out = [
        person.name
        for person in rules.people.values()
        if (after := outcome.people.get(person.id)) is not person or regrouped
        if _can_enter(person, rules) and not (after and _can_enter(after, outcome))
    ]
    return outcome, Review([each for *_, each in found], digest.hexdigest(), withheld, locked_out)


def _can_enter(person: Person, rules: Rules) -> bool:
    has_hours = hours_of(person, rules.groups) != NEVER
    return bool(person.ways_in) and has_hours and person.uses_left != 0


_Found = tuple[str | None, dict[str, object], Widening]
"""A person's or a group's id or None for the door, the fields that undo the widening, and its
description."""


def _widenings(rules: Rules, proposal: Rules, model: ModelChange) -> Iterator[_Found]:
    yield from ((None, {}, Widening(None, what)) for what in model.weakenings)
    # People are judged by the groups as they would be with no widening approved.
    narrow = dict(proposal.groups)
    for group in proposal.groups.values():
        for undo, what in _wider_group(rules.groups.get(group.id, group), group, rules):
            narrow[group.id] = replace(narrow[group.id], **undo)
            yield group.id, undo, Widening(None, f"the group {group.name} {what}")
    for after in proposal.people.values():
        before, doubt = rules.people.get(after.id), model.doubts.get(after.id)
        if (before is not after or doubt) and after.spent_at is None:
            hours = _wider_hours(before, after, rules.groups, narrow) if before else ()
            before = before or replace(after, cards=(), pin=None, face=None)
            credentials = _new_credentials(before, after, doubt)
            for undo, what in (*_wider_limits(before, after), *hours, *credentials):
                yield after.id, undo, Widening(after.name, what)
    old, new = rules.lease, proposal.lease
    if old and old.seconds and (new is None or new.seconds > old.seconds):
        yield None, {"lease": old}, Widening(None, "goes on for longer with no word from the hub")
    for undo, what in _wider_calendar(rules, proposal):
        yield None, undo | {"calendar_version": rules.calendar_version}, Widening(None, what)


def _without(found: list[_Found], rules: Rules, proposal: Rules) -> Rules:
    """Versions stay as they were, so that the same import can be approved later."""
    people: dict[str, Person] = {}
    for person_id, undo, _ in found:
        if person_id is None:
            proposal = replace(proposal, **undo)
        elif group := proposal.groups.get(person_id):
            group = replace(group, **undo, version=rules.groups[group.id].version)
            proposal = replace(proposal, groups=proposal.groups | {group.id: group})
        else:
            person = people.get(person_id) or proposal.people[person_id]
            version = rules.people.get(person_id, Person("", "")).version
            people[person_id] = replace(person, **undo, version=version)
    roster = proposal.people.updated(people.values())
    return replace(proposal, people=roster, merged=rules.merged, lost=rules.lost)


def _wider_limits(before: Person, after: Person) -> Iterator[tuple[dict[str, object], str]]:
    if list(Standing).index(after.standing) < list(Standing).index(before.standing):
        yield {"standing": before.standing}, f"no longer {before.standing}"
    if before.confined and not after.confined:
        yield {"confined": True}, "may use every door that admits everyone"
    if not _asks_as_much(after.auth_mode, before.auth_mode):
        yield {"auth_mode": before.auth_mode}, f"entry by {after.auth_mode}"
    if before.uses_left is not None and (
        after.uses_left is None or after.uses_left > before.uses_left
    ):
        yield {"uses_left": before.uses_left}, f"{after.uses_left or 'any number of'} uses"
    if before.starts and not (after.starts and after.starts >= before.starts):
        yield {"starts": before.starts}, _limit("from", after.starts) or "no start date"
    if before.ends and not (after.ends and after.ends <= before.ends):
        yield {"ends": before.ends}, _limit("until", after.ends) or "no end date"


def _wider_hours(
    before: Person, after: Person, groups_before: Groups, groups_after: Groups
) -> Iterator[tuple[dict[str, object], str]]:
    was, hours = hours_of(before, groups_before), hours_of(after, groups_after)
    # Of their old groups only those that are left, and never with fewer limits than before.
    kept = tuple(each for each in before.groups if each in groups_after)
    own = before.schedule if kept == before.groups or was is None else before.schedule or NEVER
    undo: dict[str, object] = {"schedule": own, "groups": kept}
    if was is not None and hours != was and (hours is None or not is_within(hours, was)):
        yield undo, f"may enter {describe(hours) if hours else 'at any hour'}"
    if doors := doors_of(after, groups_after) - doors_of(before, groups_before):
        yield undo, f"may use {', '.join(sorted(doors))}"


def _wider_group(
    before: Group, after: Group, rules: Rules
) -> Iterator[tuple[dict[str, object], str]]:
    if before.schedule != after.schedule and _gives_more_hours(before, after.schedule, rules):
        hours = describe(after.schedule) if after.schedule else "at any hour"
        yield {"schedule": before.schedule}, f"may enter {hours}"
    if doors := set(after.doors) - set(before.doors):
        kept = tuple(door for door in after.doors if door not in doors)
        yield {"doors": kept}, f"may use {', '.join(sorted(doors))}"


def _gives_more_hours(group: Group, hours: Schedule | None, rules: Rules) -> bool:
    if hours is None:
        return True
    if group.schedule is not None:
        return not is_within(hours, group.schedule)
    # Its first hours limit a member who had no limit, but add to those of any other.
    members = (person for person in rules.people.values() if group.id in person.groups)
    limits = (hours_of(member, rules.groups) for member in members)
    return any(limit is not None and not is_within(hours, limit) for limit in limits)


def _new_credentials(
    before: Person, after: Person, doubt: str | None
) -> Iterator[tuple[dict[str, object], str]]:
    if cards := [card for card in after.cards if card not in before.cards]:
        numbers = {card.number for card in after.cards}
        kept = tuple(card for card in before.cards if card.number in numbers)
        yield {"cards": kept}, ", ".join(f"card {card}" for card in cards)
    if after.pin and after.pin != before.pin:
        yield {"pin": None}, "a PIN"
    if after.face and after.face.approved and (doubt or after.face != before.face):
        yield {"face": replace(after.face, approved=False)}, doubt or "a face"


def _wider_calendar(before: Rules, after: Rules) -> Iterator[tuple[dict[str, object], str]]:
    # A holiday shuts the usual hours and opens others, so any change may widen.
    for day in sorted(before.holidays ^ after.holidays):
        state = "becomes" if day in after.holidays else "is no longer"
        yield {"holidays": before.holidays}, f"{day} {state} a holiday"
    if after.hold_schedule and not is_within(after.hold_schedule, before.hold_schedule or ()):
        yield {"hold_schedule": before.hold_schedule}, f"held open {describe(after.hold_schedule)}"
    if after.time_zone != before.time_zone and before.needs_clock:
        yield {"time_zone": before.time_zone}, f"all hours move to the clock of {after.time_zone}"


def _asks_as_much(new: AuthMode, old: AuthMode) -> bool:
    return old in (new, AuthMode.ANY) or (old is AuthMode.CARD_OR_PIN and new is not AuthMode.ANY)


def _limit(word: str, when: datetime | None) -> str | None:
    return f"{word} {when:%Y-%m-%d %H:%M}" if when else None
