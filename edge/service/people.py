"""Listing, adding, changing, renaming, barring and forgetting people."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from edge.domain import edits
from edge.domain.dates import absolute
from edge.domain.names import FORGOTTEN, new_person_id
from edge.domain.rules import Rules
from edge.hardware.keypad import check_fits_a_card
from edge.service.context import Caller, Context
from edge.service.listings import everyone, listings
from edge.service.messages.faces import AddFace
from edge.service.messages.people import (
    EditPerson,
    Forget,
    Listing,
    ListPeople,
    Rename,
    SetStanding,
)
from edge.system.errors import FacelatchError

People = list[Listing]


class PlannedEdit(NamedTuple):
    person_id: str
    action: str
    apply: Callable[[Rules], Rules]


def list_people(door: Context, caller: Caller, request: ListPeople) -> People:
    rules = door.rules
    if request.name is None:
        return everyone(door, rules)
    return listings(door, rules, [rules.people.find(request.name)])


def edit_person(door: Context, caller: Caller, request: EditPerson) -> People:
    return _commit(door, caller, plan_edit(door, caller, request))


def rename(door: Context, caller: Caller, request: Rename) -> People:
    person_id = door.rules.people.find(request.name).id

    def apply(rules: Rules) -> Rules:
        return edits.renamed(rules, edits.current(rules, person_id, request.seen), request.new_name)

    return _commit(door, caller, PlannedEdit(person_id, "renamed", apply))


def set_standing(door: Context, caller: Caller, request: SetStanding) -> People:
    person_id = door.rules.people.find(request.name).id

    def apply(rules: Rules) -> Rules:
        person = edits.current(rules, person_id, request.seen)
        return edits.with_standing(rules, [person], request.standing)

    return _commit(door, caller, PlannedEdit(person_id, request.standing.value, apply))


def forget(door: Context, caller: Caller, request: Forget) -> None:
    def apply(rules: Rules) -> Rules:
        return edits.forgotten(rules, [edits.current(rules, request.name, request.seen)])

    door.commit(caller.actor, "forgotten", apply, FORGOTTEN)
    erase(door)


def erase(door: Context) -> None:
    """Whoever has just been forgotten."""
    door.eraser.erase()
    if door.eraser.failure:
        raise FacelatchError(door.eraser.failure)


def plan_edit(door: Context, caller: Caller, request: EditPerson | AddFace) -> PlannedEdit:
    person_id = new_person_id() if request.new else door.rules.people.find(request.name).id
    edit = with_absolute_dates(door, request.edit)
    reader = door.config.wiegand
    if request.edit.pin and reader and reader.keypad == "card":
        check_fits_a_card(request.edit.pin)

    def apply(rules: Rules) -> Rules:
        if request.new:
            rules = edits.added(rules, person_id, request.name, namesake=request.namesake)
        person, now = edits.current(rules, person_id, request.seen), door.clock.time()
        return edits.edited(rules, person, edit, by=str(caller.actor), unix_time=now)

    action = ", ".join(filter(None, ("added" if request.new else "", str(edit))))
    return PlannedEdit(person_id, action, apply)


def with_absolute_dates(door: Context, edit: edits.Edit) -> edits.Edit:
    now, zone = door.clock.time(), door.clock.zone
    starts, ends = (text and absolute(text, now, zone) for text in (edit.starts, edit.ends))
    return replace(edit, starts=starts, ends=ends)


def _commit(door: Context, caller: Caller, edit: PlannedEdit) -> People:
    rules = door.commit(caller.actor, edit.action, edit.apply, edit.person_id)
    return listings(door, rules, [rules.people[edit.person_id]])
