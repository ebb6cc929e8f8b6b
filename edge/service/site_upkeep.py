"""The chores that belonging to a site adds."""

import time
from contextlib import suppress

from msgspec.structs import replace

from edge.domain.changes import DOOR_ITSELF
from edge.domain.rules import Rules
from edge.domain.site.hub_edits import hub_of, without_doors
from edge.service.context import Context
from edge.service.live_rules import UnsavedError

_SILENT_SECONDS = 300
_MOST_NAMED = 10


def close_old_epoch(door: Context) -> None:
    """Before any edit. If the card was rolled back, edits would otherwise pass for the changes
    that it lost, and the doors would trust it."""

    def closed(rules: Rules) -> Rules:
        if hub_of(rules).epoch == door.site.epoch:
            return rules
        return replace(rules, hub=hub_of(rules).with_epoch_closed(rules.generation))

    if (hub := door.rules.hub) and hub.epoch not in (0, door.site.epoch):
        with suppress(UnsavedError):  # which has its alarm
            door.live.change(DOOR_ITSELF, "site stopped", closed)


def drop_expired_invitations(door: Context) -> None:
    """Until then their codes can reach the broker, and send files to the hub."""

    def expired(rules: Rules) -> list[str]:
        doors, now = hub_of(rules).doors.values(), door.clock.time()
        return [each.id for each in doors if (each.invited_until or now) < now]

    if expired(door.rules):
        with suppress(UnsavedError):
            door.live.change(
                DOOR_ITSELF, "invitations expired", lambda r: without_doors(r, expired(r))
            )


def roster_trouble(door: Context) -> str | None:
    rules = door.rules
    if rules.is_stale(door.clock.now()):
        return "there has been no word from the hub for too long, so all are refused."
    if rules.membership and rules.membership.held:
        return "the hub has lost changes. Whatever would widen access waits for approval there."
    return None


def doors_trouble(door: Context) -> str | None:
    hub, watch, now = door.rules.hub, door.site, time.monotonic()

    def last_heard(door_id: str) -> float:
        heard = watch.heard.get(door_id)
        return heard.steady if heard else watch.awaited_since.setdefault(door_id, now)

    joined = (each for each in hub.doors.values() if each.invited_until is None) if hub else ()
    silent = [each.name for each in joined if now - last_heard(each.id) > _SILENT_SECONDS]
    return f"no word from {', '.join(silent[:_MOST_NAMED])}." if silent else None
