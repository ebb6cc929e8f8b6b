"""The audit trail: the change log, in the words that an owner knows."""

from typing import Any

import msgspec

from edge.domain.changes import ChangeRecord, Fields
from edge.domain.credentials import Card
from edge.domain.names import FORGOTTEN
from edge.domain.rules import Rules
from edge.domain.schedule import Schedule, describe
from edge.service.context import Caller, Context
from edge.service.history import people_meant
from edge.service.messages.accounts import AuditEntry, AuditPage, ReadAudit

_INTERNAL = ("merged", "owner_time", "schedule_off_until", "former_names", "kind")
_NAMES = {"auth_mode": "entry", "hold": "hold_minutes"}


def read_audit(door: Context, caller: Caller, request: ReadAudit) -> AuditPage:
    rules = door.rules
    meant = [] if request.person is None else people_meant(door, caller, rules, request.person)
    found = door.live.newest_changes(request.before, request.limit + 1, [p.id for p in meant])
    items = [audit_entry(change, rules) for change in found[: request.limit]]
    return AuditPage(items, items[-1].id if len(found) > len(items) else None)


def audit_entry(change: ChangeRecord, rules: Rules) -> AuditEntry:
    return AuditEntry(
        id=change.id,
        time=change.time,
        by=change.actor.user,
        via=change.actor.via,
        action=change.action,
        subject=_subject(change, rules),
        person_id=change.person_id if change.person_id in rules.people else None,
        before=_readable(change.before, rules),
        after=_readable(change.after, rules),
        reason=change.reason,
    )


def _subject(change: ChangeRecord, rules: Rules) -> str | None:
    """By its present name, or else by the one in the record. None for the door."""
    if change.person_id in rules.forgotten:
        return FORGOTTEN
    key = change.person_id or change.group_id or change.account_id
    if key is None:
        return None
    present = rules.people.get(key) or rules.groups.get(key) or rules.accounts.get(key)
    return present.name if present else str((change.after or change.before or {}).get("name", key))


def _readable(fields: Fields | None, rules: Rules) -> Fields | None:
    if fields is None:
        return None
    return {
        _NAMES.get(key, key): None if value is None else _value(key, value, rules)
        for key, value in fields.items()
        if key not in _INTERNAL
    }


def _value(key: str, value: Any, rules: Rules) -> Any:
    match key:
        case "schedule" | "hold_schedule":
            return describe(msgspec.convert(value, Schedule))
        case "cards":
            return [str(msgspec.convert(card, Card)) for card in value]
        case "groups":
            return [rules.groups[each].name if each in rules.groups else each for each in value]
        case "face":
            return f"{'allowed' if value.get('approved', True) else 'waiting'} ({value['id'][:6]})"
        case "consent":
            return value["note"]
        case "starts" | "ends":
            return value[:16].replace("T", " ")
        case "hold":
            return value["seconds"] / 60
        case "holidays":
            return sorted(value)
    return value
