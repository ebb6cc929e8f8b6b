"""What happens to a hub's list of doors. Each takes the rules, and returns new ones."""

import hmac
import secrets
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from edge.domain.codes import used
from edge.domain.errors import NotAHubError, UnknownDoorError
from edge.domain.names import clean_name, folded
from edge.domain.rules import Rules
from edge.domain.site_records import Hub, SiteDoor
from edge.system.errors import FacelatchError

MAX_DOORS = 250
_LONGEST_NAME = 60
_CHANCE_BITS = 16


def hub_of(rules: Rules) -> Hub:
    if rules.hub is None:
        raise NotAHubError
    return rules.hub


def door_name(typed: str) -> str:
    if len(name := clean_name(typed)) > _LONGEST_NAME or {",", ";"} & set(name):
        raise FacelatchError(
            f"a door's name has at most {_LONGEST_NAME} characters, and no comma or semicolon."
        )
    return name


def door_named(hub: Hub, name: str) -> SiteDoor | None:
    return next((door for door in hub.doors.values() if folded(door.name) == folded(name)), None)


def find_door(hub: Hub, typed: str) -> SiteDoor:
    if door := hub.doors.get(typed) or door_named(hub, typed):
        return door
    raise UnknownDoorError(typed)


def with_doors(rules: Rules, doors: Iterable[SiteDoor]) -> Rules:
    hub = hub_of(rules)
    return replace(rules, hub=replace(hub, doors=hub.doors | {door.id: door for door in doors}))


def invited(rules: Rules, door: SiteDoor) -> Rules:
    """An earlier invitation to that name lapses."""
    hub = hub_of(rules)
    known = door_named(hub, door.name)
    if folded(door.name) == folded(hub.name) or (known and known.invited_until is None):
        raise FacelatchError(f"the site has a door {door.name} already. Remove it first.")
    doors = {key: other for key, other in hub.doors.items() if other is not known}
    if len(doors) >= MAX_DOORS:
        raise FacelatchError(f"a site has at most {MAX_DOORS} doors.")
    return replace(rules, hub=replace(hub, doors=doors | {door.id: door}))


def without_doors(rules: Rules, ids: Iterable[str]) -> Rules:
    """No group names them any more, so a later door of the same name inherits nobody."""
    hub = hub_of(rules)
    gone = [hub.doors[key] for key in ids if key in hub.doors]
    names = {folded(door.name) for door in gone if door.invited_until is None}
    groups = dict(rules.groups)
    for group in rules.groups.values():
        doors = tuple(door for door in group.doors if folded(door) not in names)
        if doors != group.doors:
            groups[group.id] = replace(group.with_doors(doors), version=rules.next_version)
    hub = replace(
        hub,
        doors={key: door for key, door in hub.doors.items() if door not in gone},
        removed=hub.removed + tuple(door.id for door in gone if door.invited_until is None),
    )
    return replace(rules, hub=hub, groups=groups)


def removal_token(hub: Hub, door_id: str) -> bytes:
    """Only the hub can make one, so a door can hand it back to a hub that was restored."""
    return _token(hub, f"removed {door_id}")


def epoch_token(hub: Hub, epoch: int) -> bytes:
    """Likewise, so a door cannot make up an epoch that the hub must then overtake."""
    return _token(hub, f"epoch {epoch}")


def _token(hub: Hub, fact: str) -> bytes:
    return hmac.digest(hub.keys.secret, fact.encode(), "sha256")[:16]


def with_new_epoch(rules: Rules, unix_time: float, above: int) -> Rules:
    """Later than any that it knows of. Chance parts two copies of a hub that start alike."""
    hub = hub_of(rules).with_epoch_closed(rules.generation)
    latest = max(above, *(epoch for epoch, _ in hub.lineage), 0) >> _CHANCE_BITS
    epoch = (max(latest, int(unix_time)) + 1) << _CHANCE_BITS | secrets.randbits(_CHANCE_BITS)
    return replace(rules, hub=replace(hub, epoch=epoch))


def with_uses_counted(rules: Rules, door_id: str, uses: Mapping[str, int], time: float) -> Rules:
    """`uses` are a door's running totals, so a report that comes twice counts once."""
    door = find_door(hub_of(rules), door_id)
    if not uses and not door.uses_counted:
        return rules
    audience = door.audience(rules.groups)
    counted = {key: n for key, n in door.uses_counted.items() if key in rules.people}
    for person_id, count in uses.items():
        person, new = rules.people.get(person_id), count - counted.get(person_id, 0)
        if person and new > 0 and audience.admit(person, rules.groups):
            counted[person_id] = count
            rules = used(rules, person, new, time)
    return (
        rules
        if counted == door.uses_counted
        else with_doors(rules, [replace(door, uses_counted=counted)])
    )
