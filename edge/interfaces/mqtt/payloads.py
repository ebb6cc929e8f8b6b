"""What the broker is told. Fields are picked one by one, so that nothing private slips in."""

from datetime import UTC, datetime

import msgspec

from edge.domain import events
from edge.domain.bolt import BoltState
from edge.domain.door.alarms import Trouble
from edge.service.messages.door import Status
from edge.service.messages.history import Happening

_WHILE_OFFLINE = (Trouble.MQTT, Trouble.SETTINGS)
ALARMS = tuple(alarm for alarm in Trouble if alarm not in _WHILE_OFFLINE)

_UNKNOWN_CARD = "unknown card"  # the door's reason goes on with the card's number
_BOLT_STATES: dict[str, str] = {
    BoltState.LOCKED: "LOCKED",
    BoltState.UNLOCKED: "UNLOCKED",
    BoltState.JAMMED: "JAMMED",
    BoltState.UNKNOWN: "None",  # which resets the entity
}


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
    relay = "UNLOCKED" if status.released else "LOCKED"
    return {entity: "ON" if on else "OFF" for entity, on in switches.items()} | {
        "lock": _BOLT_STATES[status.bolt] if status.bolt else relay,
        "mode": status.mode.value,
        "health/details": msgspec.json.encode(details).decode(),
    }


def states_begun_by(event: events.Event, *, has_relay: bool) -> dict[str, str]:
    """These may be over again before the status is read."""
    match event:
        case events.Unlock() if has_relay:
            return {"lock": "UNLOCKED"}
        case events.Bolt(state=state):
            return {"lock": _BOLT_STATES[state]}
        case events.Door(open=True):
            return {"contact": "ON"}
        case events.Alarm(alarm=alarm) if alarm in ALARMS:
            return {alarm_entity(alarm): "ON"}
    return {}


def notices_of(happening: Happening) -> dict[str, bytes]:
    """The payloads, by the event entities that it fires."""
    match event := happening.event:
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
            return {}
    when = datetime.fromtimestamp(happening.time, UTC).isoformat(timespec="seconds")
    notices = {entity: fields}
    if events.is_stranger(event):
        notices["stranger"] = {"event_type": "stranger"}
    return {key: msgspec.json.encode(each | {"time": when}) for key, each in notices.items()}
