"""A hub's side of the link: handing out the rules, and taking in what the doors report."""

import time
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from edge.domain.changes import DOOR_ITSELF, Actor
from edge.domain.rules import Rules
from edge.domain.site import hub_edits
from edge.domain.site.hub_edits import find_door, hub_of
from edge.service.context import Caller, Context
from edge.service.live_rules import UnsavedError
from edge.service.messages.site_link import (
    AwaitUnlocks,
    ClaimUnlock,
    FinishUnlock,
    FollowRules,
    RulesNews,
    StartEpoch,
    TakeReport,
)
from edge.service.site_journal import take_entries
from edge.service.site_upkeep import drop_expired_invitations
from edge.service.site_watch import Heard
from edge.store.records import changed_records
from edge.system.clock import system_time_zone

_WAIT_SECONDS = 1.0


def start_epoch(door: Context, caller: Caller, request: StartEpoch) -> int:
    def apply(rules: Rules) -> Rules:
        rules = hub_edits.with_new_epoch(rules, door.clock.time(), request.above)
        door.site.epoch = hub_of(rules).epoch
        return rules

    with suppress(UnsavedError):  # a broken disk must not keep revocations from the doors
        door.live.change(DOOR_ITSELF, "site started", apply)
    return door.site.epoch


def follow_rules(door: Context, caller: Caller, request: FollowRules) -> RulesNews:
    drop_expired_invitations(door)
    watch = door.site
    with watch.changed:
        seconds = _WAIT_SECONDS if request.wait else 0
        watch.changed.wait_for(lambda: door.rules.generation != request.after, seconds)
    # A change that a power cut could still undo would leave the doors ahead of their hub.
    rules, known = door.live.saved(), watch.followed
    if known is None or known.generation != request.after:
        known = None
    rules = replace(rules, time_zone=door.time_zone or system_time_zone())
    watch.followed = rules
    changed = changed_records(known or Rules(door=""), rules)
    records = [(key, msgspec.Raw(body or b"null")) for key, body in changed]
    return RulesNews(rules.generation, known is None, records)


def take_report(door: Context, caller: Caller, request: TakeReport) -> float | None:
    """A broken disk here must not fail it: without an answer, the door's copy would run out."""
    hub, report, watch = hub_of(door.rules), request.report, door.site
    sender = find_door(hub, request.door_id)
    with watch.changed:
        watch.heard[sender.id] = Heard(
            replace(report, entries=[]), door.clock.time(), time.monotonic()
        )
        watch.changed.notify_all()

    def counted(rules: Rules) -> Rules:
        return hub_edits.with_uses_counted(rules, sender.id, report.uses, door.clock.time())

    if counted(rules := door.rules) is not rules:
        with suppress(UnsavedError):
            door.live.change(Actor(sender.name, "site"), "uses counted", counted)
    if report.removals and (
        back := [key for key in hub.doors if hub_edits.removal_token(hub, key) in report.removals]
    ):
        action = "doors removed again, which a backup had brought back"
        door.commit(DOOR_ITSELF, action, lambda rules: hub_edits.without_doors(rules, back))
    return take_entries(door, sender, report)


def await_unlocks(door: Context, caller: Caller, request: AwaitUnlocks) -> list[str]:
    watch = door.site

    def unannounced() -> list[str]:
        return [key for key, order in watch.unlocks.items() if not order.announced]

    with watch.changed:
        found = watch.changed.wait_for(unannounced, 5 * _WAIT_SECONDS)
        for key in found:
            watch.unlocks[key].announced = True
    return found


def claim_unlock(door: Context, caller: Caller, request: ClaimUnlock) -> str | None:
    with door.site.changed:
        order = door.site.unlocks.get(request.door_id)
        if order is None or order.claimed or time.monotonic() > order.deadline:
            return None
        order.claimed = True
        door.site.changed.notify_all()
        return order.by


def finish_unlock(door: Context, caller: Caller, request: FinishUnlock) -> None:
    with door.site.changed:
        order = door.site.unlocks.get(request.door_id)
        if order and order.claimed and not order.failure.done():
            order.failure.set_result(request.failure)
