"""What the broker is told. Fields are picked one by one, so that nothing private slips in."""

from datetime import UTC, datetime

import msgspec

from edge.domain import events
from edge.domain.door.alarms import Trouble
from edge.service.messages.door import Status
from edge.service.messages.history import Happening

_WHILE_OFFLINE = (Trouble.MQTT, Trouble.SETTINGS)
ALARMS = tuple(alarm for alarm in Trouble if alarm not in _WHILE_OFFLINE)

_UNKNOWN_CARD = "unknown card"  # the door's reason goes on with the card's number


def alarm_entity(alarm: str) -> str:
    return "alarm_" + alarm.replace(" ", "_")


def states_of(status: Status) -> dict[str, str]:
    """By entity. These are retained, so they hold no name, nor an alarm's cause, which might."""
    active = [alarm for alarm in ALARMS if alarm in status.alarms]
    details = {"alarms": active, "watching": status.watching}
    switches = {alarm_entity(alarm): alarm in active for alarm in ALARMS}
    switches["health"] = bool(active) or not status.watching
    if status.door_open is not None:
        switches["contact"] = status.door_open
    return {entity: "ON" if on else "OFF" for entity, on in switches.items()} | {
        "lock": "UNLOCKED" if status.released else "LOCKED",
        "mode": status.mode.value,
        "health/details": msgspec.json.encode(details).decode(),
    }


def states_begun_by(event: events.Event) -> dict[str, str]:
    """These may be over again before the status is read."""
    match event:
        case events.Unlock():
            return {"lock": "UNLOCKED"}
        case events.Door(open=True):
            return {"contact": "ON"}
        case events.Alarm(alarm=alarm) if alarm in ALARMS:
            return {alarm_entity(alarm): "ON"}
    return {}


def notice_of(happening: Happening) -> tuple[str, bytes] | None:
    """The event entity that it fires, and the payload."""
    match happening.event:
        case events.Unlock(reason=reason, person=person, by=by):
            entity = "opened"
            fields = {"event_type": "unlock", "person": person, "reason": reason, "by": by}
        case events.Deny(reason=reason, person=person, by=by):
            entity = "refused"
            reason = _UNKNOWN_CARD if reason.startswith(_UNKNOWN_CARD) else reason
            fields = {"event_type": "deny", "person": person, "reason": reason, "by": by}
        case events.Doorbell():
            entity, fields = "doorbell", {"event_type": "ring"}
        case _:
            return None
    when = datetime.fromtimestamp(happening.time, UTC).isoformat(timespec="seconds")
    return entity, msgspec.json.encode(fields | {"time": when})
