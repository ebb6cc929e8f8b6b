"""The smart lock: from a running door's status, or else asked here. Its bolt is never moved."""

from collections.abc import Iterator

from edge.domain.bolt import BoltState
from edge.domain.door.alarms import Trouble
from edge.interfaces.doctor.check import Check, failure
from edge.interfaces.doctor.door_state import DoorState
from edge.system.errors import FacelatchError

_NAME = Trouble.SMART_LOCK.value
_REMEDY = "Check the lock, and [smart_lock] in door.toml."


def check_smart_lock(door: DoorState) -> Iterator[Check]:
    config = door.config
    if cause := door.alarm(Trouble.SMART_LOCK):
        yield failure(_NAME, cause, _REMEDY)
    elif door.status and door.status.bolt:
        yield _judge(door.status.bolt)
    elif config and config.mqtt and config.smart_lock:
        from edge.interfaces.smart_lock.trial import read_bolt  # loads paho

        try:
            yield _judge(read_bolt(config.mqtt, config.smart_lock, door.places.config.parent))
        except FacelatchError as error:
            yield failure(_NAME, error, _REMEDY)


def _judge(state: BoltState) -> Check:
    if state is BoltState.UNKNOWN:
        return Check(_NAME, "warn", "it has not answered yet.", "Try again in a minute.")
    if state is BoltState.JAMMED:
        return Check(_NAME, "fail", "it says that it is jammed.", "Check that the door is shut.")
    return Check(_NAME, "ok", f"it says that it is {state}.")
