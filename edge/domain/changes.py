"""The change log's records: who changed what, from where, with its state before and after."""

from collections.abc import Iterator
from typing import Any

import msgspec

from edge.domain.groups import Group
from edge.domain.people import Person
from edge.domain.rules import Rules

Fields = dict[str, Any]


class Actor(msgspec.Struct, frozen=True):
    """Who is asking."""

    user: str
    via: str | None = None
    """The interface, such as "page". None for the command line."""

    def __str__(self) -> str:
        return f"{self.via} as {self.user}" if self.via else self.user


DOOR_ITSELF = Actor("the door")


class ChangeRecord(msgspec.Struct, frozen=True, gc=False):
    id: int
    door: str
    time: float
    actor: Actor
    action: str
    person_id: str | None
    """None if it concerns a group or the whole door."""
    before: Fields | None
    after: Fields | None
    """The fields that differ. None for a person who is not there, or has been erased."""
    group_id: str | None = None


def door_fields(rules: Rules) -> Fields:
    """All of the rules that is small, and is stored as one record."""
    apart = ("generation", "people", "groups", "removed", "forgotten", "withdrawn")
    return {k: v for k, v in msgspec.structs.asdict(rules).items() if k not in apart}


def changed_people(old: Rules, new: Rules) -> Iterator[tuple[str, Person | None, Person | None]]:
    if old.people is new.people:
        return
    before = {person.id: person for person in old.people.values()}
    for person in new.people.values():
        if (was := before.pop(person.id, None)) is not person:
            yield person.id, was, person
    yield from ((person.id, person, None) for person in before.values())


def changed_groups(old: Rules, new: Rules) -> Iterator[tuple[str, Group | None, Group | None]]:
    for group_id in old.groups | new.groups:
        if (before := old.groups.get(group_id)) != (after := new.groups.get(group_id)):
            yield group_id, before, after


def changes_between(
    old: Rules, new: Rules, actor: Actor, action: str, time: float
) -> list[ChangeRecord]:
    """One for each record that differs, and at least one."""
    found: list[tuple[str | None, Fields | None, Fields | None, str | None]] = [
        (person_id, *_difference(_fields(before), _fields(after)), None)
        for person_id, before, after in changed_people(old, new)
    ]
    found += [
        (None, *_difference(_fields(before), _fields(after)), group_id)
        for group_id, before, after in changed_groups(old, new)
    ]
    if any(door := _difference(door_fields(old), door_fields(new))) or not found:
        found.append((None, *door, None))
    return [
        ChangeRecord(number, new.door, time, actor, action, *change)
        for number, change in enumerate(found, old.generation + 1)
    ]


def _fields(record: Person | Group | None) -> Fields | None:
    return None if record is None else msgspec.structs.asdict(record)


def _difference(before: Fields | None, after: Fields | None) -> tuple[Fields | None, Fields | None]:
    def shown(own: Fields, other: Fields | None) -> Fields:
        keys = [key for key, value in own.items() if (value != other[key] if other else value)]
        # A PIN's hash can be cracked, so the log says only that there is one.
        return {k: bool(own[k]) if k == "pin" else own[k] for k in keys if k not in _UNLOGGED}

    return before and shown(before, after), after and shown(after, before)


_UNLOGGED = ("id", "version", "calendar_version", "salt")
