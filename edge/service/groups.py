"""Listing, adding, changing and removing groups."""

from collections.abc import Iterable

from msgspec.structs import replace

from edge.domain.errors import StaleFormError
from edge.domain.group_edits import with_group, without_group
from edge.domain.groups import Group, find_group, hours_of
from edge.domain.names import clean_name, folded, new_group_id
from edge.domain.rules import Rules
from edge.domain.schedule import NEVER, parse_hours
from edge.service.context import Caller, Context
from edge.service.listings import described
from edge.service.messages.groups import EditGroup, GroupListing, ListGroups, RemoveGroup
from edge.system.errors import FacelatchError


def list_groups(door: Context, caller: Caller, request: ListGroups) -> list[GroupListing]:
    rules = door.rules
    if request.name is not None:
        return _listings(door, rules, [find_group(rules.groups, request.name)])
    return _listings(
        door, rules, sorted(rules.groups.values(), key=lambda group: folded(group.name))
    )


def edit_group(door: Context, caller: Caller, request: EditGroup) -> GroupListing:
    group_id = new_group_id() if request.new else find_group(door.rules.groups, request.name).id
    hours = None if request.schedule is None else parse_hours(request.schedule)

    def apply(rules: Rules) -> Rules:
        group = Group(group_id, request.name) if request.new else find_group(rules.groups, group_id)
        if request.seen not in (None, _revision(group)):
            raise StaleFormError(group.name)
        named, removed = set(map(folded, group.doors)), set(map(folded, request.remove_doors))
        if missing := [each for each in request.remove_doors if folded(each) not in named]:
            raise FacelatchError(f"{group.name} does not name the door {min(missing)!r}.")
        doors = {folded(each): each for each in (*map(clean_name, request.add_doors), *group.doors)}
        group = group.with_doors(each for key, each in doors.items() if key not in removed)
        name = group.name if request.new_name is None else request.new_name
        schedule = group.schedule if hours is None else hours
        return with_group(rules, replace(group, name=name, schedule=schedule))

    name = clean_name(request.name) if request.new else door.rules.groups[group_id].name
    action = f"group {name} {'added' if request.new else 'changed'}"
    rules = door.commit(caller.actor, action, apply)
    return _listings(door, rules, [rules.groups[group_id]])[0]


def remove_group(door: Context, caller: Caller, request: RemoveGroup) -> int:
    before = door.rules
    group = find_group(before.groups, request.name)
    rules = door.commit(
        caller.actor,
        f"group {group.name} removed",
        lambda rules: without_group(rules, find_group(rules.groups, group.id)),
    )
    members = (rules.people.get(p.id) for p in before.people.values() if group.id in p.groups)
    return sum(hours_of(person, rules.groups) == NEVER for person in members if person)


def _listings(door: Context, rules: Rules, groups: Iterable[Group]) -> list[GroupListing]:
    sizes = door.directory.index(rules).members
    return [
        GroupListing(g.id, g.name, described(g.schedule), g.doors, sizes[g.id], _revision(g))
        for g in groups
    ]


def _revision(group: Group) -> str:
    return f"{group.version.door[:8]}-{group.version.generation}"
