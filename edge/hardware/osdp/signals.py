"""The door's cues as OSDP commands. The reader times each blink itself: the bus is too slow."""

from collections.abc import Iterator
from itertools import groupby, zip_longest
from typing import Any

from osdp import BuzzerControlCode, Command, LEDColor, TemporaryLEDControlCode
from osdp.commands import LED, Buzzer, PermanentLEDParams, TemporaryLEDParams

from edge.domain.door.cues import KEY, Cue, Signals

_COLOURS = {
    (True, True): LEDColor.Amber,
    (True, False): LEDColor.Green,
    (False, True): LEDColor.Red,
    (False, False): LEDColor.Black,
}
_SIREN_BEEPS = 60  # never "until told", for the door may be gone by then


def commands_for(signals: Signals, shown: Signals | None) -> Iterator[Command]:
    """What takes the reader from `shown`, which is None after connecting, to `signals`."""
    is_new = shown is not None and shown.began != signals.began
    # A reader answers its own keys, and a command for each would hold up the next.
    cue = signals.cue if is_new and signals.cue != KEY else Cue()
    resting = Cue(green_led="#") if signals.released else signals.resting
    steps = max(len(cue.green_led), len(cue.red_led))
    temporary = None
    if signals.released and not (shown and shown.released):
        temporary = TemporaryLEDParams(control_code=TemporaryLEDControlCode.Cancel)
    elif steps and not signals.released:
        temporary = TemporaryLEDParams(**_blinking(cue), timer_count=steps)
    is_changed = not shown or (shown.resting, shown.released) != (signals.resting, signals.released)
    if temporary or is_changed:
        yield LED(temporary=temporary, permanent=PermanentLEDParams(**_blinking(resting)))
    siren, was_sounding = signals.resting.buzzer, bool(shown and shown.resting.buzzer)
    if siren:
        if not was_sounding:
            yield _beeping(siren, _SIREN_BEEPS)
    elif cue.buzzer:
        yield _beeping(cue.buzzer, len(cue.buzzer.replace(".", " ").split()))
    elif was_sounding:
        yield Buzzer(control_code=BuzzerControlCode.Off)


def _blinking(cue: Cue) -> dict[str, Any]:
    """OSDP alternates two colours, so a cue's first two stand for all of it."""
    steps = (_COLOURS[g == "#", r == "#"] for g, r in zip_longest(cue.green_led, cue.red_led))
    runs = [(colour, len(list(run))) for colour, run in groupby(steps)] or [(LEDColor.Black, 1)]
    (on, on_count), (off, off_count) = [*runs, (LEDColor.Black, 0)][:2]
    return {"on_color": on, "on_count": on_count, "off_color": off, "off_count": off_count}


def _beeping(pattern: str, times: int) -> Buzzer:
    on, off = [*(len(list(run)) for _, run in groupby(pattern)), 0][:2]
    return Buzzer(on_count=on, off_count=off, rep_count=times)
