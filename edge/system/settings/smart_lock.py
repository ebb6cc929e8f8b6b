"""The `[smart_lock]` table of door.toml: a lock that is driven over MQTT, in place of a relay."""

import re
from typing import Annotated, Any, Literal, NamedTuple, get_args

import msgspec

from edge.system.settings.mqtt import Text, check_topic

Preset = Literal["zigbee2mqtt", "zwave-js"]
PRESETS = get_args(Preset)

_Values = Text | Annotated[tuple[Text, ...], msgspec.Meta(min_length=1)]
_REQUIRED = ("command_topic", "state_topic")
_HOME_ASSISTANT = {
    "payload_lock": "LOCK",
    "payload_unlock": "UNLOCK",
    "state_key": "",
    "state_locked": "LOCKED",
    "state_unlocked": "UNLOCKED",
    "state_jammed": "JAMMED",
}


class LockProtocol(NamedTuple):
    """A preset, with the owner's own keys laid over it."""

    command_topic: str
    payload_lock: str
    payload_unlock: str
    state_topic: str
    state_key: str
    state_locked: tuple[str, ...]
    state_unlocked: tuple[str, ...]
    state_jammed: tuple[str, ...]
    query_topic: str | None = None
    payload_query: str = ""
    jam_topic: str | None = None
    """Z-Wave reports a jam apart from the bolt's state."""


class SmartLockSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    preset: Preset | None = None
    topic: Text | None = None
    pulse_seconds: Annotated[float, msgspec.Meta(ge=1, le=120)] = 10.0
    answer_seconds: Annotated[float, msgspec.Meta(ge=1, le=30)] = 10.0
    command_topic: Text | None = None
    payload_lock: Text | None = None
    payload_unlock: Text | None = None
    state_topic: Text | None = None
    state_key: str | None = None
    state_locked: _Values | None = None
    state_unlocked: _Values | None = None
    state_jammed: _Values | None = None
    query_topic: Text | None = None
    payload_query: str | None = None

    def __post_init__(self) -> None:
        for key in ("topic", "command_topic", "state_topic", "query_topic"):
            check_topic(key, getattr(self, key))
        if (self.preset is None) != (self.topic is None):
            raise ValueError("`preset` and `topic` go together")
        if not self.preset and (missing := [key for key in _REQUIRED if not getattr(self, key)]):
            raise ValueError(f"without a `preset` and its `topic`, `{missing[0]}` is needed")
        protocol = self.protocol()
        if protocol.payload_lock == protocol.payload_unlock:
            raise ValueError("`payload_lock` and `payload_unlock` must differ")
        if protocol.state_topic in (protocol.command_topic, protocol.query_topic):
            raise ValueError("`state_topic` must be a topic on which only the lock speaks")
        if (protocol.query_topic, protocol.payload_query) == (
            protocol.command_topic,
            protocol.payload_unlock,
        ):
            raise ValueError("`payload_query` would unlock the door")
        states = (*protocol.state_locked, *protocol.state_unlocked, *protocol.state_jammed)
        if len(set(states)) < len(states):
            raise ValueError("`state_locked`, `state_unlocked` and `state_jammed` must differ")

    def protocol(self) -> LockProtocol:
        own = {key: getattr(self, key, None) for key in LockProtocol._fields}
        keys = self._preset() | {key: value for key, value in own.items() if value is not None}
        for key in ("state_locked", "state_unlocked", "state_jammed"):
            keys[key] = (keys[key],) if isinstance(keys[key], str) else keys[key]
        return LockProtocol(**keys)

    def _preset(self) -> dict[str, Any]:
        if self.topic is None:
            return _HOME_ASSISTANT
        return _zigbee2mqtt(self.topic) if self.preset == "zigbee2mqtt" else _zwave_js(self.topic)


def _zigbee2mqtt(topic: str) -> dict[str, Any]:
    if "/" not in topic or topic.endswith(("/set", "/get", "/")):
        raise ValueError("`topic` must be the lock's own, such as 'zigbee2mqtt/front_door'")
    return {
        "command_topic": f"{topic}/set",
        "payload_lock": '{"state": "LOCK"}',
        "payload_unlock": '{"state": "UNLOCK"}',
        "state_topic": topic,
        "state_key": "lock_state",  # `state` calls a stuck bolt UNLOCK
        "state_locked": "locked",
        "state_unlocked": "unlocked",
        "state_jammed": "not_fully_locked",
        "query_topic": f"{topic}/get",
        "payload_query": '{"state": ""}',
    }


def _zwave_js(topic: str) -> dict[str, Any]:
    """The Door Lock command class, which the gateway names either by number or in words."""
    parts = re.fullmatch(r"(.+)/(?:98/(\d+)|door_lock/(endpoint_\d+))", topic)
    if not parts:
        raise ValueError(
            "`topic` must be what comes before '/currentMode', such as 'zwave/nodeID_4/98/0' or "
            "'zwave/front_door/door_lock/endpoint_0'"
        )
    notifications = f"113/{parts[2]}" if parts[2] else f"notification/{parts[3]}"
    return {
        "command_topic": f"{topic}/targetMode/set",
        "payload_lock": "255",
        "payload_unlock": "0",
        "state_topic": f"{topic}/currentMode",
        "state_key": "value",
        "state_locked": "255",
        "state_unlocked": ("0", "1", "16", "17", "32", "33"),
        "state_jammed": "254",  # "unknown": the bolt is at neither end
        "jam_topic": f"{parts[1]}/{notifications}/Access_Control/Lock_state",
    }
