"""The rules as keyed JSON records, so that a change rewrites only what it touches.

No call here handles more than one record, because msgspec holds the GIL, and with it the relay.
"""

from collections.abc import Iterable, Iterator

import msgspec

from edge.domain.accounts import Account
from edge.domain.changes import changed_accounts, changed_groups, changed_people, door_fields
from edge.domain.groups import Group
from edge.domain.people import Person, Roster
from edge.domain.rules import Rules
from edge.system.errors import FacelatchError

FORMAT_VERSION = 2

_SETS = ("forgotten", "withdrawn", "removed")
_encode = msgspec.json.Encoder(order="deterministic").encode


class NewerRulesError(FacelatchError):
    """Saving over them would lose what a later release has stored."""

    def __str__(self) -> str:
        return "the access rules come from a later facelatch. Upgrade this one."


def changed_records(old: Rules, new: Rules) -> Iterator[tuple[str, bytes | None]]:
    """None deletes a record."""
    if door_fields(old) != door_fields(new):
        yield "door/", _encode(door_fields(new))
    for person_id, _, person in changed_people(old, new):
        yield f"person/{person_id}", _encode(person) if person else None
    for group_id, _, group in changed_groups(old, new):
        yield f"group/{group_id}", _encode(group) if group else None
    for account_id, _, account in changed_accounts(old, new):
        yield f"account/{account_id}", _encode(account) if account else None
    for kind in _SETS:
        members = getattr(new, kind)
        for member in getattr(old, kind) ^ members:
            yield f"{kind}/{member}", b"true" if member in members else None


def all_records(rules: Rules) -> Iterator[tuple[str, bytes]]:
    return ((key, body) for key, body in changed_records(Rules(door=""), rules) if body)


def from_records(generation: int, records: Iterable[tuple[str, bytes]]) -> Rules:
    """Raises `ValueError` if they are not whole."""
    door, people, groups, accounts = b"", [], {}, {}
    sets: dict[str, set[str]] = {kind: set() for kind in _SETS}
    decode_person = msgspec.json.Decoder(Person).decode
    try:
        for key, body in records:
            kind, _, member = key.partition("/")
            if kind == "door":
                door = body
            elif kind == "person":
                people.append(decode_person(body))
            elif kind == "group":
                groups[member] = msgspec.json.decode(body, type=Group)
            elif kind == "account":
                accounts[member] = msgspec.json.decode(body, type=Account)
            else:
                sets[kind].add(member)
        rules = msgspec.json.decode(door, type=Rules)
    except (KeyError, msgspec.DecodeError) as error:
        raise ValueError(error) from error
    members = {kind: frozenset(found) for kind, found in sets.items()}
    return msgspec.structs.replace(
        rules,
        generation=generation,
        people=Roster(people),
        groups=groups,
        accounts=accounts,
        **members,
    )
