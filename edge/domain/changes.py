"""The change log's records: who changed what, from where, with its state before and after."""

import re
from collections.abc import Collection, Container, Iterator
from typing import Any

import msgspec
from msgspec.structs import replace

from edge.domain.accounts import Account
from edge.domain.groups import Group
from edge.domain.names import FORGOTTEN, folded
from edge.domain.people import Person
from edge.domain.rules import Rules

Fields = dict[str, Any]

LONGEST_REASON = 200
_WORD = re.compile(r"\w+")
SITE_FIELDS = ("hub", "membership")
"""They hold keys, so the log leaves them out."""


class Actor(msgspec.Struct, frozen=True):
    """Who is asking, and why."""

    user: str
    """An administrator's or a token's name, or else the system's user."""
    via: str | None = None
    """The interface, such as "page". None for the command line."""
    reason: str | None = None

    def named(self, user: str) -> "Actor":
        return replace(self, user=user)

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
    """None if it concerns a group, an account or the whole door."""
    before: Fields | None
    after: Fields | None
    """The fields that differ. None for a person who is not there, or has been erased."""
    group_id: str | None = None
    account_id: str | None = None

    @property
    def reason(self) -> str | None:
        return self.actor.reason


def door_fields(rules: Rules) -> Fields:
    """All of the rules that is small, and is stored as one record."""
    apart = (
        "generation",
        "people",
        "groups",
        "accounts",
        "removed",
        "forgotten",
        "withdrawn",
        *SITE_FIELDS,
    )
    return {k: v for k, v in msgspec.structs.asdict(rules).items() if k not in apart}


def changed_people(old: Rules, new: Rules) -> Iterator[tuple[str, Person | None, Person | None]]:
    if old.people is new.people:
        return
    # A roster keeps the unchanged in their order, so only those out of step need looking up.
    others = iter(new.people.values())
    other = next(others, None)
    unmatched = {}
    for person in old.people.values():
        if person is other:
            other = next(others, None)
        else:
            unmatched[person.id] = person
    for person in filter(None, (other, *others)):
        if (was := unmatched.pop(person.id, None)) is not person:
            yield person.id, was, person
    yield from ((person.id, person, None) for person in unmatched.values())


def changed_groups(old: Rules, new: Rules) -> Iterator[tuple[str, Group | None, Group | None]]:
    for group_id in old.groups | new.groups:
        if (before := old.groups.get(group_id)) != (after := new.groups.get(group_id)):
            yield group_id, before, after


def changed_accounts(
    old: Rules, new: Rules
) -> Iterator[tuple[str, Account | None, Account | None]]:
    for key in old.accounts | new.accounts:
        if (before := old.accounts.get(key)) != (after := new.accounts.get(key)):
            yield key, before, after


def changes_between(
    old: Rules, new: Rules, actor: Actor, action: str, time: float
) -> list[ChangeRecord]:
    """One for each record that differs, and at least one."""
    found: list[tuple[str | None, Fields | None, Fields | None, str | None, str | None]] = [
        (person_id, *_difference(_fields(before), _fields(after)), None, None)
        for person_id, before, after in changed_people(old, new)
    ]
    found += [
        (None, *_difference(_fields(before), _fields(after)), group_id, None)
        for group_id, before, after in changed_groups(old, new)
    ]
    found += [
        (None, *_account_difference(before, after), None, account_id)
        for account_id, before, after in changed_accounts(old, new)
    ]
    if any(door := _difference(door_fields(old), door_fields(new))) or not found:
        found.append((None, *door, None, None))
    return [
        ChangeRecord(number, new.door, time, actor, action, *change)
        for number, change in enumerate(found, old.generation + 1)
    ]


def erased(changes: Collection[ChangeRecord], forgotten: Container[str]) -> Iterator[ChangeRecord]:
    """The log without those who are forgotten. Their records lose their fields and their reasons,
    and every other reason loses their names."""
    names = {
        folded(name)
        for change in changes
        if change.person_id in forgotten
        for fields in filter(None, (change.before, change.after))
        for name in (fields.get("name", ""), *fields.get("former_names", ()))
        if name
    }
    words = {word for name in names for word in _WORD.findall(name)}
    unspaced = [name for name in names if not name.isascii()]  # as in Chinese, or with an ending

    def without_names(reason: str) -> str | None:
        text = _WORD.sub(lambda word: FORGOTTEN if folded(word[0]) in words else word[0], reason)
        plain = folded(text)
        return None if any(name in plain for name in unspaced) else text

    for change in changes:
        if change.person_id in forgotten:
            yield replace(change, actor=replace(change.actor, reason=None), before=None, after=None)
        elif change.reason and names:
            yield replace(change, actor=replace(change.actor, reason=without_names(change.reason)))
        else:
            yield change


def _account_difference(
    old: Account | None, new: Account | None
) -> tuple[Fields | None, Fields | None]:
    """Always with the name, so that the log still has it when the account has gone."""
    before, after = _difference(_fields(old), _fields(new))
    if not (old and new):
        return before, after
    was, now = {"name": old.name} | (before or {}), {"name": new.name} | (after or {})
    if old.secret != new.secret:
        was["password"], now["password"] = "old", "new"
    return was, now


def _fields(record: Person | Group | Account | None) -> Fields | None:
    return None if record is None else msgspec.structs.asdict(record)


def _difference(before: Fields | None, after: Fields | None) -> tuple[Fields | None, Fields | None]:
    def shown(own: Fields, other: Fields | None) -> Fields:
        keys = [key for key, value in own.items() if (value != other[key] if other else value)]
        # A PIN's hash can be cracked, so the log says only that there is one.
        return {k: bool(own[k]) if k == "pin" else own[k] for k in keys if k not in _UNLOGGED}

    return before and shown(before, after), after and shown(after, before)


_UNLOGGED = ("id", "version", "calendar_version", "salt", "secret", "serial", "erasing")
