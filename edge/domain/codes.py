"""Codes for a courier or a guest: generated PINs that are limited in uses or in time."""

import secrets
from datetime import tzinfo

from msgspec.structs import replace

from edge.domain.credentials import is_easy_pin
from edge.domain.edits import with_people
from edge.domain.people import USED_UP, Person, Standing
from edge.domain.rules import Rules
from edge.system.errors import FacelatchError


def random_pin(digits: int) -> str:
    """With no leading zero, which a keypad that sends a number would drop."""
    while is_easy_pin(pin := str(10 ** (digits - 1) + secrets.randbelow(9 * 10 ** (digits - 1)))):
        pass
    return pin


def used_once(rules: Rules, person_id: str, unix_time: float) -> Rules:
    person = rules.people.find(person_id)
    if person.uses_left is None:
        return rules
    if person.uses_left == 0:
        raise FacelatchError(USED_UP)
    if own := rules.membership:
        uses = own.uses | {person.id: own.uses.get(person.id, 0) + 1}
        rules = replace(rules, membership=replace(own, uses=uses))
    return used(rules, person, 1, unix_time)


def used(rules: Rules, person: Person, times: int, unix_time: float) -> Rules:
    if not person.uses_left:
        return rules
    person = replace(person, uses_left=max(0, person.uses_left - times))
    is_spent = person.is_code and person.uses_left == 0
    return with_people(rules, [_spent(person, unix_time) if is_spent else person])


def tidied(rules: Rules, unix_time: float, zone: tzinfo | None, keep_seconds: float) -> Rules:
    """Expired and revoked codes are spent. Those spent over `keep_seconds` ago are removed."""
    codes = rules.people.codes()
    expired = [
        c
        for c in codes
        if c.spent_at is None and (c.standing is Standing.REVOKED or c.has_expired(unix_time, zone))
    ]
    old = {c.id for c in codes if c.spent_at is not None and unix_time - c.spent_at > keep_seconds}
    if not (expired or old):
        return rules
    rules = with_people(rules, [_spent(code, unix_time) for code in expired])
    return replace(rules, people=rules.people.updated(without=old), removed=rules.removed | old)


def _spent(code: Person, unix_time: float) -> Person:
    """It keeps its PIN, so that trying it again is refused by name and counts as no guess."""
    return replace(code, spent_at=unix_time, uses_left=0, groups=(), member_id=None)
