"""Who may use which door of a site, and when."""

import zlib
from typing import NamedTuple

from msgspec.structs import replace

from edge.domain.groups import Groups, doors_of, has_group_hours
from edge.domain.names import folded
from edge.domain.people import Person

SHARDS = 256
"""A roster travels in this many pieces, so that a change sends only one of them."""


class Audience(NamedTuple):
    """Doors with equal audiences have equal rosters."""

    everyone: bool
    groups: frozenset[str]
    """The ids of those that name the door."""

    @classmethod
    def of(cls, door: str, groups: Groups, *, everyone: bool) -> "Audience":
        wanted = folded(door)
        named = (group.id for group in groups.values() if wanted in map(folded, group.doors))
        return cls(everyone, frozenset(named))

    def admit(self, person: Person, groups: Groups) -> Person | None:
        """As this door sees them: without the groups that are about other doors."""
        if self.groups.isdisjoint(person.groups):
            return person if self.everyone and not person.confined else None
        here = tuple(
            each
            for each in person.groups
            if each in self.groups or each not in groups or not groups[each].is_for_named_doors
        )
        return person if here == person.groups else replace(person, groups=here)


def at_own_door(person: Person, door: str, groups: Groups) -> Person | None:
    """At the hub's own door, which admits everyone."""
    return _seen_at(person, door, groups, everyone=True)


def door_left_without_hours(was: Person, before: Groups, now: Person, after: Groups) -> str | None:
    """A door at which a group limited their hours, and would no longer, though they keep it."""

    def has_hours(person: Person, door: str, groups: Groups) -> bool:
        seen = _seen_at(person, door, groups, everyone=False)
        return seen is not None and has_group_hours(seen, groups)

    doors = sorted(doors_of(now, after)) if now.schedule is None else ()
    lifted = (d for d in doors if has_hours(was, d, before) and not has_hours(now, d, after))
    return next(lifted, None)


def _seen_at(person: Person, door: str, groups: Groups, *, everyone: bool) -> Person | None:
    """Only their own groups are looked at, which is quick."""
    theirs = {each: groups[each] for each in person.groups if each in groups}
    return Audience.of(door, theirs, everyone=everyone).admit(person, groups)


def shard_of(key: str) -> int:
    """`key` is a person's id or a face's."""
    return zlib.crc32(key.encode()) % SHARDS
