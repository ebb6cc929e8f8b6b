"""A door takes in its hub's roster. Nothing old, and nothing from a hub that lost changes, widens
access."""

from collections.abc import Collection, Iterable
from datetime import date

import msgspec
from msgspec.structs import replace

from edge.domain.audience import SHARDS, shard_of
from edge.domain.groups import Group
from edge.domain.imports.review import review
from edge.domain.people import Person, Standing
from edge.domain.rules import Hold, Rules
from edge.domain.site_records import Membership, PartRef, Stamp
from edge.system.errors import FacelatchError
from edge.system.moment import Moment

_MOST_HELD_SHOWN = 200
_DIGEST_KEPT = 12


class Manifest(msgspec.Struct, frozen=True):
    """The hub's signed word to one door."""

    door_id: str
    stamp: Stamp
    generation: int
    roster: PartRef
    """A `RosterIndex`."""
    faces: PartRef | None
    """None says nothing about them."""
    lockdown: int
    approval: str | None
    uses_counted: dict[str, int]


class RosterIndex(msgspec.Struct, frozen=True):
    shards: dict[int, PartRef]
    """Each is JSON lines: people, and the ids of those who are forgotten. None is empty."""
    groups: list[Group]
    holidays: list[date]
    time_zone: str | None
    stale_seconds: float | None
    lineage: tuple[tuple[int, int], ...]
    removals: tuple[bytes, ...]


class OutdatedError(FacelatchError):
    """The door has something newer."""


def shards_wanted(membership: Membership, index: RosterIndex) -> set[int]:
    own, theirs = membership.shards, _digests(index)
    return {n for n in range(SHARDS) if own is None or own[n] != theirs[n]}


def updated(
    rules: Rules,
    manifest: Manifest,
    index: RosterIndex,
    fetched: Collection[int],
    records: Iterable[Person | str],
    now: Moment,
) -> Rules:
    """`records` are all that is in the `fetched` shards."""
    own = rules.membership
    if own is None or manifest.door_id != own.contact.door_id or manifest.stamp <= own.stamp:
        raise OutdatedError("the door has a newer roster than that.")
    if not shards_wanted(own, index) <= set(fetched):
        raise OutdatedError("the door's roster changed meanwhile.")
    proposal, suspended = _with_records(rules, own, manifest, set(fetched), records)
    proposal = replace(
        proposal,
        groups={group.id: group for group in index.groups},
        holidays=frozenset(index.holidays),
        time_zone=index.time_zone,
        lease=_lease(rules.lease, index.stale_seconds, now),
        lost=False,
    )
    membership = replace(
        own,
        stamp=manifest.stamp,
        generation=manifest.generation,
        shards=_digests(index),
        faces=manifest.faces or own.faces,
        held=(),
        held_approval=None,
        suspended=suspended,
        uses={key: count for key, count in own.uses.items() if key in proposal.people},
        removals=tuple(dict.fromkeys(own.removals + index.removals)),
    )
    if own.held or not _descends(own, manifest, index):
        narrowed, found = review(rules, proposal, manifest.approval)
        lifts_lockdown = own.locked_by_hub and not manifest.lockdown
        if found.withheld:
            held = tuple(map(str, found.widenings[:_MOST_HELD_SHOWN]))
            membership = replace(
                membership,
                shards=None,
                faces=own.faces,
                held=held,
                held_approval=found.approval,
                uses=own.uses,
            )
            proposal = replace(narrowed, lease=rules.lease or proposal.lease)
        if lifts_lockdown:  # the hub has forgotten it, so only the door's operator can end it
            membership = replace(membership, locked_by_hub=False)
    return _with_lockdown(proposal, membership, manifest.lockdown)


def renewed(rules: Rules, now: Moment) -> Rules:
    """The hub has just said that the door's copy is current."""
    return replace(rules, lease=_lease(None, rules.lease.seconds if rules.lease else None, now))


def _descends(own: Membership, manifest: Manifest, index: RosterIndex) -> bool:
    """Whether the hub still has every change that the door has had from it."""
    if own.stamp.epoch in (0, manifest.stamp.epoch):
        return True
    return dict(index.lineage).get(own.stamp.epoch, -1) >= own.generation


def _with_records(
    rules: Rules,
    own: Membership,
    manifest: Manifest,
    fetched: set[int],
    records: Iterable[Person | str],
) -> tuple[Rules, dict[str, Standing]]:
    people: dict[str, Person] = {}
    forgotten: set[str] = set()
    suspended = dict(own.suspended)
    for record in records:
        if isinstance(record, str):
            forgotten.add(record)
        elif record.id not in rules.forgotten:
            if record.id in suspended:
                suspended[record.id] = record.standing
            people[record.id] = _as_seen_here(record, own, manifest)
    forgotten -= rules.forgotten
    gone = [key for key in rules.people if key not in people and shard_of(key) in fetched]
    # A door that has only just joined has no trace of those whom it never had.
    traced = forgotten if own.stamp.epoch else forgotten.intersection(rules.people)
    faces = {key: (person := rules.people.get(key)) and person.face for key in traced}
    proposal = replace(
        rules,
        people=rules.people.updated(people.values(), without=gone),
        forgotten=rules.forgotten | forgotten,
        erasing=rules.erasing | {key: face.id if face else None for key, face in faces.items()},
    )
    return proposal, {key: was for key, was in suspended.items() if key not in proposal.forgotten}


def _as_seen_here(person: Person, own: Membership, manifest: Manifest) -> Person:
    if person.id in own.suspended and person.standing is Standing.ALLOWED:
        person = replace(person, standing=Standing.SUSPENDED)
    uncounted = own.uses.get(person.id, 0) - manifest.uses_counted.get(person.id, 0)
    if person.uses_left and uncounted > 0:
        person = replace(person, uses_left=max(0, person.uses_left - uncounted))
    return person


def _with_lockdown(rules: Rules, own: Membership, order: int) -> Rules:
    """Each order acts once, so the door's operator can end one while the hub is away."""
    if order and order != own.lockdown:
        own = replace(own, locked_by_hub=own.locked_by_hub or not rules.lockdown)
        rules = replace(rules, lockdown=True, hold=None)
    elif not order and own.locked_by_hub:
        own, rules = replace(own, locked_by_hub=False), replace(rules, lockdown=False)
    return replace(rules, membership=replace(own, lockdown=order))


def _lease(present: Hold | None, seconds: float | None, now: Moment) -> Hold | None:
    """A manifest may have waited on the broker, so it sets the limit and renews nothing."""
    if seconds is None:
        return None
    if present:
        return replace(present, seconds=seconds)
    return Hold(seconds, now.boot, now.steady, now.local.timestamp() if now.local else None)


def _digests(index: RosterIndex) -> tuple[bytes, ...]:
    refs = map(index.shards.get, range(SHARDS))
    return tuple(ref.digest[:_DIGEST_KEPT] if ref else b"" for ref in refs)
