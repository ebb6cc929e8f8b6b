"""Conditions that need the owner's attention, for as long as they last."""

from enum import StrEnum

from edge.domain.events import Alarm, Clear, Say


class Trouble(StrEnum):
    FORCED_OPEN = "forced open"
    HELD_OPEN = "held open"
    TAMPER = "tamper"
    READER_TAMPER = "reader tamper"
    READER = "reader"
    FIRE = "fire"
    EXIT_STUCK = "exit button stuck"
    GUESSING = "guessing"
    SETTINGS = "settings"
    PINS = "pins"
    SMART_LOCK = "smart lock"
    CAMERA = "camera"
    BUNDLE = "bundle"
    KEY = "key"
    CLOCK = "clock"
    RULES = "rules"
    JOURNAL = "journal"
    ERASURE = "erasure"
    COMMANDS = "commands"
    PAGE = "page"
    MQTT = "mqtt"
    NOTIFICATIONS = "notifications"
    SITE = "site"
    ROSTER = "roster"
    DOORS = "doors"


class Alarms:
    def __init__(self, say: Say) -> None:
        self._say = say
        self.active: dict[str, str] = {}

    def set(self, trouble: Trouble, cause: str | None) -> None:
        """No cause clears it. Only its beginning and its end are reported."""
        if cause is None:
            if self.active.pop(trouble.value, None) is not None:
                self._say(Clear(trouble.value))
            return
        if trouble not in self.active:
            self._say(Alarm(trouble.value, cause))
        self.active[trouble.value] = cause
