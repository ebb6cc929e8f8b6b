"""A door takes in its hub's roster. Nothing old, and nothing from a hub that lost changes, widens
access."""

from collections.abc import Collection, Iterable
from datetime import date

import msgspec
from msgspec.structs import replace

from edge.domain.audience import SHARDS, shard_of
from edge.domain.groups import Group
from edge.domain.imports.review import ModelChange, review
from edge.domain.people import Person, Standing
from edge.domain.rules import Hold, Rules
from edge.domain.site_records import Membership, PartRef, Stamp
from edge.system.errors import FacelatchError
from edge.system.moment import Moment

_MOST_HELD_SHOWN = 200
_DIGEST_KEPT = 12
_OTHER_MODEL = ModelChange(["whoever the hub's model admits, which may be an earlier one"])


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
    model: str | None = None
    """The tag of the one that `faces` has."""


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
    proposal, membership = _with_records(rules, own, manifest, set(fetched), records)
    proposal = replace(
        proposal,
        groups={group.id: group for group in index.groups},
        holidays=frozenset(index.holidays),
        time_zone=index.time_zone,
        lease=_lease(rules.lease, index.stale_seconds, now),
        lost=False,
    )
    # The hub's count for this door must never get ahead, or the next uses here would be free.
    counted = manifest.uses_counted
    uses = {key: max(own.uses.get(key, 0), counted.get(key, 0)) for key in own.uses | counted}
    has_lost_changes = not _descends(own, manifest, index)
    in_doubt = has_lost_changes or own.model_in_doubt
    membership = replace(
        membership,
        stamp=manifest.stamp,
        generation=manifest.generation,
        shards=_digests(index),
        faces=manifest.faces or own.faces,
        model=manifest.model or own.model,
        model_in_doubt=in_doubt and manifest.model is None,
        held=(),
        held_approval=None,
        uses={key: n for key, n in uses.items() if key in proposal.people or key in counted},
        removals=tuple(dict.fromkeys(own.removals + index.removals)),
    )
    other_model = in_doubt and own.model is not None and manifest.model not in (None, own.model)
    if own.held or has_lost_changes or other_model:
        model = _OTHER_MODEL if other_model else ModelChange()
        narrowed, found = review(rules, proposal, manifest.approval, model)
        if found.withheld:
            held = tuple(map(str, found.widenings[:_MOST_HELD_SHOWN]))
            if more := len(found.widenings) - len(held):
                held += (f"and {more:,} more",)
            # Or ending a suspension here would end the hub's too, which is being held.
            suspended = {
                key: standing.or_stricter(own.suspended[key])
                for key, standing in membership.suspended.items()
            }
            membership = replace(
                membership,
                shards=None,
                faces=own.faces,
                model=own.model,
                model_in_doubt=in_doubt,
                held=held,
                held_approval=found.approval,
                suspended=suspended,
                uses=uses,
            )
            proposal = narrowed
    if has_lost_changes and not manifest.lockdown:  # so only the door's operator can end one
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
) -> tuple[Rules, Membership]:
    people: dict[str, Person] = {}
    forgotten: set[str] = set()
    suspended = dict(own.suspended)
    kept_out = [key for key in own.kept_out if shard_of(key) not in fetched]
    for record in records:
        if isinstance(record, str):
            forgotten.add(record)
        elif record.id in rules.forgotten:
            kept_out.append(record.id)
        else:
            if record.id in suspended:
                suspended[record.id] = record.standing
            people[record.id] = _as_seen_here(record, own, manifest)
    former_ids = {old: new for old, new in own.former_ids.items() if old not in people}
    earlier = {old for old, new in former_ids.items() if new in forgotten} - rules.forgotten
    forgotten = (forgotten - rules.forgotten) | earlier
    gone = [key for key in rules.people if key not in people and shard_of(key) in fetched]
    # A door that has only just joined has no trace of those whom it never had.
    traced = forgotten if own.stamp.epoch else forgotten.intersection(rules.people) | earlier
    faces = {key: (person := rules.people.get(key)) and person.face for key in traced}
    proposal = replace(
        rules,
        people=rules.people.updated(people.values(), without=gone),
        forgotten=rules.forgotten | forgotten,
        erasing=rules.erasing | {key: face.id if face else None for key, face in faces.items()},
    )
    suspended = {key: was for key, was in suspended.items() if key not in proposal.forgotten}
    return proposal, replace(
        own, suspended=suspended, kept_out=tuple(kept_out), former_ids=former_ids
    )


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
