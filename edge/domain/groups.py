"""Groups of people who share their hours."""

from collections.abc import Iterable, Mapping

import msgspec
from msgspec.structs import replace

from edge.domain.errors import UnknownGroupError
from edge.domain.names import folded
from edge.domain.people import Person, Version
from edge.domain.schedule import ALWAYS, NEVER, Schedule


class Group(msgspec.Struct, frozen=True, omit_defaults=True):
    id: str
    name: str
    schedule: Schedule | None = None
    """With none, the group is only a label, and neither gives hours nor limits them."""
    doors: tuple[str, ...] = ()
    """On a site, the names of the doors that its members may use."""
    version: Version = Version()
    had_doors: bool = False
    """It has lost its last door, which must not make its hours count at every other."""

    @property
    def is_for_named_doors(self) -> bool:
        return bool(self.doors) or self.had_doors

    def with_doors(self, doors: Iterable[str]) -> "Group":
        kept = tuple(sorted(doors))
        return replace(self, doors=kept, had_doors=self.is_for_named_doors and not kept)


Groups = Mapping[str, Group]
"""By id."""

_MISSING = Group("", "", NEVER)


def hours_of(person: Person, groups: Groups) -> Schedule | None:
    """Their own hours and their groups' together. None means any hour.

    A group that is missing gives no hours, so that losing one can lift no limit.
    """
    if not person.groups and person.schedule != ALWAYS:
        return person.schedule
    offered = (person.schedule, *(groups.get(each, _MISSING).schedule for each in person.groups))
    given = [schedule for schedule in offered if schedule is not None]
    if not given or ALWAYS in given:
        return None
    return tuple(dict.fromkeys(window for schedule in given for window in schedule))


def has_group_hours(person: Person, groups: Groups) -> bool:
    return any(groups.get(each, _MISSING).schedule is not None for each in person.groups)


def doors_of(person: Person, groups: Groups) -> set[str]:
    return {door for each in person.groups for door in groups.get(each, _MISSING).doors}


def group_named(groups: Groups, name: str) -> Group | None:
    wanted = folded(name)
    return next((group for group in groups.values() if folded(group.name) == wanted), None)


def find_group(groups: Groups, typed: str) -> Group:
    """By id, or by name in any case."""
    if group := groups.get(typed) or group_named(groups, typed):
        return group
    raise UnknownGroupError(typed)
