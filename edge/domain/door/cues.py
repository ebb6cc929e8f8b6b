"""What the LEDs, the buzzer and the lamp tell a visitor."""

import math
from collections.abc import Collection
from typing import NamedTuple

from edge.domain import events
from edge.domain.door.alarms import Trouble
from edge.domain.door.gate import ASK_FOR
from edge.domain.door.lingering import JUST_LEFT
from edge.domain.rules import Mode
from edge.domain.verdict import Reason

_STEP = 0.1
_SIREN_SECONDS = 60.0
_SETTLING_SECONDS = 3.0  # the lamp's own going out looks like motion
_LOUD = {Trouble.FORCED_OPEN, Trouble.HELD_OPEN, Trouble.TAMPER, Trouble.READER_TAMPER}
_INVERTED = str.maketrans("#.", ".#")
_SILENT_REASONS = {Reason.ALREADY_OPENED, Reason.OUTSIDE_ZONE, JUST_LEFT}


class Cue(NamedTuple):
    """One letter for each tenth of a second."""

    green_led: str = ""
    red_led: str = ""
    buzzer: str = ""


class Signals(NamedTuple):
    """What to show, for a reader that keeps its own time."""

    cue: Cue
    began: float
    resting: Cue
    """Repeats whenever no cue is playing."""
    released: bool


GRANTED = Cue(buzzer="##")
DENIED = Cue(red_led="#" * 15, buzzer="#.#.#")
MOVE = Cue(red_led="###...###...###")  # silent, for it also greets passers-by
TURN = Cue("###...###...###", "...###...###...###", "#.#")
STILL = Cue("#" * 30, "#" * 30)  # lasts until the latest that the night prompt can come
SECOND_FACTOR = Cue("#." * 15, buzzer="#.#")
KEY = Cue("#", buzzer="#")
BELL = Cue(buzzer="####.######")


def cue_for(event: events.Event) -> Cue | None:
    match event:
        case events.Deny(reason) | events.Prompt(reason) if reason in _SILENT_REASONS:
            return None
        case events.Unlock():
            return GRANTED
        case events.Deny() if event.nearest or event.box is None:  # else no face was ever judged
            return DENIED
        case events.Prompt(Reason.TURN_HEAD):
            return TURN
        case events.Prompt(Reason.HOLD_STILL):
            return STILL
        case events.Prompt(reason):
            return SECOND_FACTOR if reason in ASK_FOR.values() else MOVE
        case events.Doorbell():
            return BELL
    return None


class Cues:
    def __init__(self, lamp_seconds: float) -> None:
        self._lamp_seconds = lamp_seconds
        self._cue, self._began = Cue(), 0.0
        self._lamp_until = self._siren_until = -math.inf

    def play(self, cue: Cue, now: float) -> None:
        self._cue, self._began = cue, now

    def hear(self, event: events.Event, now: float) -> None:
        if cue := cue_for(event):
            self.play(cue, now)
        if isinstance(event, events.Alarm) and event.alarm in _LOUD:
            self._siren_until = now + _SIREN_SECONDS
        if isinstance(event, events.Prompt | events.Deny | events.Unlock) and event.box:
            in_the_dark = event.reason in (Reason.TOO_DARK, Reason.NO_COLOUR)
            if in_the_dark or now < self._lamp_until:
                self._lamp_until = now + self._lamp_seconds

    def stirred_in_the_dark(self, now: float) -> None:
        if now > self._lamp_until + _SETTLING_SECONDS:
            self._lamp_until = now + self._lamp_seconds

    def signals(
        self, now: float, *, released: bool, mode: Mode, alarms: Collection[str]
    ) -> Signals:
        loud = not _LOUD.isdisjoint(alarms)
        flash = "#####....." if loud else "#" + "." * 29 if alarms else "."
        red = flash.translate(_INVERTED) if mode is Mode.LOCKDOWN else flash
        resting = Cue(red_led=red, buzzer=flash if loud and now < self._siren_until else "")
        return Signals(self._cue, self._began, resting, released)

    def levels(
        self, now: float, *, released: bool, mode: Mode, alarms: Collection[str]
    ) -> dict[str, bool]:
        """By each output's table in door.toml."""
        step = int((now - self._began) / _STEP)
        if step < max(map(len, self._cue)):
            green, red, buzzer = (part[step : step + 1] == "#" for part in self._cue)
        else:
            resting = self.signals(now, released=released, mode=mode, alarms=alarms).resting
            step = int(now / _STEP) % len(resting.red_led)
            green, red, buzzer = (part[step : step + 1] == "#" for part in resting)
        lamp = now < self._lamp_until
        return {"green_led": green or released, "red_led": red, "buzzer": buzzer, "lamp": lamp}
