"""A doorbell that rings over MQTT. A ring that may be old does not count: it can start a scan."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from edge.interfaces.client.connection import Client
from edge.interfaces.mqtt.notes import Notes
from edge.interfaces.mqtt.values import quoted, value_in
from edge.service.messages.door import Ring
from edge.system.errors import FacelatchError
from edge.system.settings.mqtt import DoorbellSettings

_REPEAT_SECONDS = 1.0
_CLOCKS_DIFFER_SECONDS = 5.0
_MILLISECONDS_FROM = 1e11  # in seconds, that would be the year 5138


class Doorbell:
    def __init__(
        self,
        settings: DoorbellSettings,
        topic: str,
        door: Client,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.topic = topic
        self._settings = settings
        self._door = door
        self._clock = clock
        self._notes = Notes(door, "ring", clock)
        self._last_rung = self._last_stamp = -math.inf
        self._may_be_set_wrong = True

    def hear(self, payload: bytes, *, retained: bool, is_current: Callable[[], bool]) -> None:
        value, now = value_in(payload, self._settings.key), self._clock()
        if value != self._settings.payload:
            self._puzzle_over(value if payload else "")
            return
        self._may_be_set_wrong = False
        if retained:
            self._notes.ignore("retained")
        elif not is_current():
            self._notes.ignore("late")
        elif objection := self._objection_to_time(payload):
            self._notes.ignore(objection)
        else:
            self._ring(now)

    def _ring(self, now: float) -> None:
        """A burst is one ring, however long it lasts."""
        last, self._last_rung = self._last_rung, now
        if now - last >= _REPEAT_SECONDS:
            try:
                replace(self._door, issued=now).ask(Ring())
            except FacelatchError:
                self._notes.ignore("the door refused")

    def _puzzle_over(self, value: str | None) -> None:
        """Once, and only before the first ring: a bell also reports its battery, or its release."""
        if self._may_be_set_wrong and value != "":
            self._may_be_set_wrong = False
            if value is None:
                self._notes.ignore("it is not JSON with `mqtt.doorbell.key`")
            else:
                self._notes.ignore(f"it says {quoted(value)}, and not `mqtt.doorbell.payload`")

    def _objection_to_time(self, payload: bytes) -> str | None:
        if not self._settings.time_key:
            return None
        stamp = _unix_time(value_in(payload, self._settings.time_key) or "")
        if stamp is None:
            return "it has no time under `mqtt.doorbell.time_key`"
        if not abs(time.time() - stamp) <= _CLOCKS_DIFFER_SECONDS:
            return "its time is not the door's"
        if stamp <= self._last_stamp:
            return "replayed"
        self._last_stamp = stamp
        return None


def _unix_time(text: str) -> float | None:
    try:
        if not text.replace(".", "").isdecimal():
            return datetime.fromisoformat(text).timestamp()
        number = float(text)
    except (ValueError, OverflowError, OSError):
        return None
    return number / 1000 if number > _MILLISECONDS_FROM else number
