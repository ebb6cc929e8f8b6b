"""Who may use which door of a site, and when."""

import zlib
from typing import NamedTuple

from msgspec.structs import replace

from edge.domain.groups import Groups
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
            if each in self.groups or each not in groups or not groups[each].doors
        )
        return person if here == person.groups else replace(person, groups=here)


def at_own_door(person: Person, door: str, groups: Groups) -> Person | None:
    """At the hub's own door. Only their own groups are looked at, which is quick."""
    theirs = {each: groups[each] for each in person.groups if each in groups}
    return (
        Audience.of(door, theirs, everyone=True).admit(person, groups)
        if theirs or person.confined
        else person
    )


def shard_of(key: str) -> int:
    """`key` is a person's id or a face's."""
    return zlib.crc32(key.encode()) % SHARDS
