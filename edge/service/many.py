"""Acting on many people at once, in one change."""

from collections.abc import Callable

from edge.domain import edits
from edge.domain.groups import find_group
from edge.domain.people import Person
from edge.domain.rules import Rules
from edge.service.context import Caller, Context
from edge.service.messages.people import EditMany, ForgetMany, SetStandingOfMany
from edge.service.people import erase, with_absolute_dates
from edge.system.errors import FacelatchError


def edit_many(door: Context, caller: Caller, request: EditMany) -> int:
    edit, by, now = with_absolute_dates(door, request.edit), str(caller.actor), door.clock.time()
    if edit.add_cards or edit.remove_cards or edit.pin or edit.member_id or edit.consent:
        raise FacelatchError("a card, a PIN, a member id or consent belongs to one person.")
    if edit == edits.Edit():
        raise FacelatchError("there is nothing to change.")

    def apply(rules: Rules, people: list[Person]) -> Rules:
        changed = [edits.changed(rules, person, edit, by=by, unix_time=now) for person in people]
        return edits.with_people(rules, changed)

    return _commit(door, caller, request, str(edit), apply)


def set_standing(door: Context, caller: Caller, request: SetStandingOfMany) -> int:
    def apply(rules: Rules, people: list[Person]) -> Rules:
        return edits.with_standing(rules, people, request.standing)

    return _commit(door, caller, request, request.standing.value, apply)


def forget(door: Context, caller: Caller, request: ForgetMany) -> int:
    count = _commit(door, caller, request, "forgotten", edits.forgotten)
    erase(door)
    return count


def _commit(
    door: Context,
    caller: Caller,
    request: EditMany | SetStandingOfMany | ForgetMany,
    action: str,
    apply: Callable[[Rules, list[Person]], Rules],
) -> int:
    """The journal gets one entry, and the change log one for each person."""
    chosen = {door.rules.people.find(name).id: None for name in request.names}
    if request.group is not None:
        group = find_group(door.rules.groups, request.group).id
        chosen |= {
            person.id: None for person in door.rules.people.values() if group in person.groups
        }
    if not chosen:
        raise FacelatchError("nobody was chosen.")
    door.commit(
        caller.actor,
        f"{action} ({len(chosen):,} chosen)",
        lambda rules: apply(rules, list(map(rules.people.find, chosen))),
    )
    return len(chosen)
