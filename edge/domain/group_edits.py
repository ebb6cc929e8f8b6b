"""What an owner can do to a group. Each takes the rules, and returns new ones."""

from msgspec.structs import replace

from edge.domain import edits
from edge.domain.audience import door_left_without_hours
from edge.domain.groups import Group, Groups, group_named
from edge.domain.names import clean_name
from edge.domain.rules import Rules
from edge.system.errors import FacelatchError

MAX_GROUPS = 500
SEPARATORS = ",;"
"""Between the groups in a spreadsheet's cell."""


def with_group(rules: Rules, group: Group) -> Rules:
    """Add or replace it."""
    name = clean_name(group.name)
    if any(separator in name for separator in SEPARATORS):
        raise FacelatchError("a group's name has no comma or semicolon: they separate groups.")
    if (other := group_named(rules.groups, name)) and other.id != group.id:
        raise FacelatchError(f"there is a group {other.name} already.")
    groups = rules.groups | {group.id: replace(group, name=name, version=rules.next_version)}
    if len(groups) > max(MAX_GROUPS, len(rules.groups)):
        raise FacelatchError(f"a door holds at most {MAX_GROUPS} groups. Remove some first.")
    if rules.hub and group.doors != rules.groups.get(group.id, group).doors:
        _check_no_limit_is_lifted(rules, group.id, groups)
    return replace(rules, groups=groups)


def _check_no_limit_is_lifted(rules: Rules, group_id: str, groups: Groups) -> None:
    members = (p for p in rules.people.values() if group_id in p.groups and p.schedule is None)
    for person in {member.groups: member for member in members}.values():
        if door := door_left_without_hours(person, rules.groups, person, groups):
            raise FacelatchError(
                f"that would let {person.name} use {door} at any hour. First give hours, or "
                f"'always', to their other group that names {door}."
            )


def without_group(rules: Rules, group: Group) -> Rules:
    leave = edits.Edit(remove_groups=(group.id,))
    members = [
        edits.changed(rules, person, leave, by="", unix_time=0)
        for person in rules.people.values()
        if group.id in person.groups
    ]
    return replace(
        edits.with_people(rules, members),
        groups={key: other for key, other in rules.groups.items() if key != group.id},
        removed=rules.removed | {group.id},
    )
