"""Every door of a site, and which of them have confirmed the hub's changes."""

import time
from itertools import islice

from msgspec.structs import replace

from edge import __version__
from edge.domain.bolt import BoltState
from edge.domain.door.alarms import Trouble
from edge.domain.people import Person, Standing
from edge.domain.rules import Rules
from edge.domain.site_records import Hub, SiteDoor
from edge.service import modes
from edge.service.context import Caller, Context
from edge.service.messages.door import GetStatus, Status
from edge.service.messages.site import DoorListing, GetSite, SiteStatus
from edge.service.site_watch import Heard

SILENT_SECONDS = 35.0
_MOST_NAMED = 50
_IS_RELEASED = {BoltState.LOCKED: False, BoltState.UNLOCKED: True}
"""A smart lock that is jammed or silent is neither."""


def site_status(door: Context, caller: Caller, request: GetSite) -> SiteStatus:
    rules, watch = door.rules, door.site
    if own := rules.membership:
        status = modes.status(door, caller, GetStatus())
        online = status.running and Trouble.SITE not in status.alarms
        confirmed = online and own.shards is not None
        itself = DoorListing(own.contact.name, "online" if online else "offline", False, confirmed)
        hours = rules.lease.seconds / 3600 if rules.lease else None
        listing = _with_status(itself, status, __version__)
        return SiteStatus("door", own.contact.address, hours, [listing])
    if (hub := rules.hub) is None:
        return SiteStatus("none")

    def has_settled() -> bool:
        heard = (watch.heard.get(key) for key in hub.doors)
        return all(
            _is_current(rules, hub, h) or h.report.held for h in heard if h and _is_online(h)
        )

    with watch.changed:
        watch.changed.wait_for(has_settled, request.wait)
    barred = [p for p in rules.people.values() if p.standing is not Standing.ALLOWED]
    itself = DoorListing(hub.name, "hub", True, True, lockdown_ordered=rules.lockdown)
    others = [
        _listing(rules, hub, each, watch.heard.get(each.id), barred)
        for each in sorted(hub.doors.values(), key=lambda each: each.name.casefold())
        if each.invited_until is None or each.invited_until > door.clock.time()
    ]
    doors = [_with_status(itself, modes.status(door, caller, GetStatus()), __version__), *others]
    if not caller.sees_secrets:  # such as card numbers
        doors = [
            replace(each, held=("changes wait for approval",) if each.held else ())
            for each in doors
        ]
    return SiteStatus("hub", hub.address, hub.stale_seconds and hub.stale_seconds / 3600, doors)


def _is_online(heard: Heard) -> bool:
    return time.monotonic() - heard.steady < SILENT_SECONDS


def _is_current(rules: Rules, hub: Hub, heard: Heard) -> bool:
    report = heard.report
    same_epoch = report.stamp.epoch == hub.epoch
    return same_epoch and report.generation >= rules.generation and not report.held


def _listing(
    rules: Rules, hub: Hub, door: SiteDoor, heard: Heard | None, barred: list[Person]
) -> DoorListing:
    if door.invited_until is not None:
        return DoorListing(door.name, "invited", door.everyone, True)
    # A door that has not been heard in this epoch may have missed anything.
    in_epoch = heard and heard.report.stamp.epoch == hub.epoch
    known = heard.report.generation if heard and in_epoch else -1
    audience = door.audience(rules.groups)
    missed = (
        person.name
        for person in reversed(barred if known < rules.generation else ())
        if known < (person.version.generation if person.version.door == rules.door else 0)
        if audience.admit(person, rules.groups)
    )
    listing = DoorListing(
        door.name,
        "online" if heard and _is_online(heard) else "offline",
        door.everyone,
        heard is not None and _is_current(rules, hub, heard),
        list(islice(missed, _MOST_NAMED)),
        lockdown_ordered=bool(door.lockdown),
    )
    if heard is None:
        return listing
    report = heard.report
    kept_out = filter(None, map(rules.people.get, report.kept_out[:_MOST_NAMED]))
    listing = replace(
        listing,
        last_contact=heard.time,
        held=report.held,
        approval=report.held_approval,
        forgotten=[person.name for person in kept_out],
    )
    return _with_status(listing, report.status, report.version)


def _with_status(listing: DoorListing, status: Status, version: str) -> DoorListing:
    return replace(
        listing,
        version=version,
        mode=status.mode,
        released=status.released if status.bolt is None else _IS_RELEASED.get(status.bolt),
        door_open=status.door_open,
        people=status.people,
        alarms=status.alarms,
    )
