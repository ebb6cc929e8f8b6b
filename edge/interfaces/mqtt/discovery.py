"""The door's entities, as Home Assistant discovers them.

Each state has a topic of its own, so there is no template for a name to end up in.
"""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from edge import __version__
from edge.domain.door.alarms import Trouble
from edge.domain.rules import Mode
from edge.interfaces.mqtt.payloads import ALARMS, alarm_entity
from edge.interfaces.mqtt.topics import Topics
from edge.system.settings.config import Config
from edge.system.settings.mqtt import MqttSettings

_DEVICE_CLASSES = {
    Trouble.FORCED_OPEN: "safety",
    Trouble.HELD_OPEN: "problem",
    Trouble.TAMPER: "tamper",
    Trouble.FIRE: "smoke",
    Trouble.GUESSING: "safety",
    Trouble.SMART_LOCK: "problem",
}


class _Entity(NamedTuple):
    component: str
    key: str
    name: str | None
    options: dict[str, object]
    exists: bool = True


def announcements(config: Config, settings: MqttSettings, topics: Topics) -> dict[str, bytes]:
    """By topic. An empty one removes the entity of a part that is no longer wired."""
    device = {
        "identifiers": [topics.device],
        "name": settings.name,
        "model": "facelatch",
        "sw_version": __version__,
    }

    def payload(entity: _Entity) -> bytes:
        source = "image_topic" if entity.component == "image" else "state_topic"
        common = {
            "name": entity.name,
            "unique_id": f"{topics.device}_{entity.key}",
            source: topics.state(entity.key),
            "availability_topic": topics.availability,
            "device": device,
            "origin": {"name": "facelatch", "sw_version": __version__},
        }
        return msgspec.json.encode(common | entity.options) if entity.exists else b""

    entities = (
        *_controls(config, settings, topics),
        *_reports(config, settings, topics),
        *_alarms(config),
    )
    return {topics.discovery(entity.component, entity.key): payload(entity) for entity in entities}


def _controls(config: Config, settings: MqttSettings, topics: Topics) -> Iterator[_Entity]:
    def commanded(key: str) -> dict[str, object]:
        # At QoS 0, Home Assistant neither queues a command nor sends it twice.
        return {"command_topic": topics.command(key), "qos": 0, "retain": False}

    modes = [mode for mode in Mode if mode is not Mode.HOLD_OPEN or config.may_hold]
    obeys = settings.allow_commands
    yield _Entity("lock", "lock", None, commanded("lock"))  # invalid without a command topic
    yield _Entity("select", "mode", "Mode", commanded("mode") | {"options": modes}, obeys)
    yield _Entity("sensor", "mode", "Mode", {"device_class": "enum", "options": modes}, not obeys)


def _reports(config: Config, settings: MqttSettings, topics: Topics) -> Iterator[_Entity]:
    has_contact = config.door_contact is not None
    has_bell = bool(config.doorbell or settings.doorbell)
    yield _Entity("binary_sensor", "contact", "Contact", {"device_class": "door"}, has_contact)
    yield _Entity("event", "opened", "Opened", {"event_types": ["unlock"]})
    yield _Entity("event", "refused", "Refused", {"event_types": ["deny"]})
    yield _Entity("event", "stranger", "Stranger", {"event_types": ["stranger"]})
    jpeg: dict[str, object] = {"content_type": "image/jpeg"}
    yield _Entity("image", "visitor", "Last visitor", jpeg, settings.pictures)
    bell: dict[str, object] = {"device_class": "doorbell", "event_types": ["ring"]}
    yield _Entity("event", "doorbell", "Doorbell", bell, has_bell)
    health: dict[str, object] = {
        "device_class": "problem",
        "json_attributes_topic": topics.state("health/details"),
    }
    yield _Entity("binary_sensor", "health", "Health", health)


def _alarms(config: Config) -> Iterator[_Entity]:
    sources = {
        Trouble.FORCED_OPEN: config.door_contact and config.door_contact.forced_open_alarm,
        Trouble.HELD_OPEN: config.door_contact,
        Trouble.TAMPER: config.tamper,
        Trouble.FIRE: config.fire,
        Trouble.EXIT_STUCK: config.exit_button,
        Trouble.GUESSING: config.wiegand,
        Trouble.PAGE: config.web,
        Trouble.SMART_LOCK: config.smart_lock,
    }
    for alarm in ALARMS:
        options: dict[str, object] = {"device_class": _DEVICE_CLASSES.get(alarm, "problem")}
        if alarm not in _DEVICE_CLASSES:
            options["entity_category"] = "diagnostic"
        exists = bool(sources.get(alarm, True))
        yield _Entity("binary_sensor", alarm_entity(alarm), alarm.capitalize(), options, exists)
