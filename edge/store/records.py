"""The rules as keyed JSON records, so that a change rewrites only what it touches.

No call here handles more than one record, because msgspec holds the GIL, and with it the relay.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from edge.domain.accounts import Account
from edge.domain.changes import (
    SITE_FIELDS,
    changed_accounts,
    changed_groups,
    changed_people,
    door_fields,
)
from edge.domain.groups import Group
from edge.domain.people import Person
from edge.domain.rules import Rules
from edge.domain.site_records import Hub, Membership
from edge.system.errors import FacelatchError

FORMAT_VERSION = 2

_SETS = ("forgotten", "withdrawn", "removed")
_DECODERS: dict[str, Any] = {
    "door/": msgspec.json.Decoder(Rules),
    "site/hub": msgspec.json.Decoder(Hub),
    "site/membership": msgspec.json.Decoder(Membership),
    "person": msgspec.json.Decoder(Person),
    "account": msgspec.json.Decoder(Account),
    "group": msgspec.json.Decoder(Group),
}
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
    for field in SITE_FIELDS:
        if (value := getattr(new, field)) != getattr(old, field):
            yield f"site/{field}", value and _encode(value)
    for kind in _SETS:
        members = getattr(new, kind)
        for member in getattr(old, kind) ^ members:
            yield f"{kind}/{member}", b"true" if member in members else None


def all_records(rules: Rules) -> Iterator[tuple[str, bytes]]:
    return ((key, body) for key, body in changed_records(Rules(door=""), rules) if body)


def from_records(generation: int, records: Iterable[tuple[str, bytes]]) -> Rules:
    """Raises `ValueError` if they are not whole."""
    rules = with_records(Rules(door=""), generation, records)
    if not rules.door:
        raise ValueError("the door's own record is missing")
    return rules


def with_records(
    rules: Rules, generation: int, records: Iterable[tuple[str, bytes | None]]
) -> Rules:
    """The reverse of `changed_records`."""
    found: dict[str, dict[str, Any]] = {
        k: {} for k in ("door", "site", "person", "group", "account", *_SETS)
    }
    try:
        for key, body in records:
            kind, _, member = key.partition("/")
            decoder = _DECODERS.get(kind) or _DECODERS.get(key)
            found[kind][member] = decoder.decode(body) if decoder and body else body
    except (KeyError, msgspec.DecodeError) as error:
        raise ValueError(error) from error
    fields = door_fields(found["door"].get("") or rules) | found["site"]
    for kind in _SETS:
        dropped = {member for member, body in found[kind].items() if not body}
        fields[kind] = getattr(rules, kind).union(found[kind]) - dropped
    people = found["person"]
    return msgspec.structs.replace(
        rules,
        generation=generation,
        people=rules.people.updated(
            filter(None, people.values()), without=[key for key in people if not people[key]]
        ),
        groups={key: each for key, each in (rules.groups | found["group"]).items() if each},
        accounts={key: each for key, each in (rules.accounts | found["account"]).items() if each},
        **fields,
    )
