"""The reader's bits, the switches' bounce, and what the LEDs, buzzer and lamp show."""

import pytest

from edge.domain.door.cues import Cues
from edge.domain.events import Alarm, Deny, Prompt, Unlock
from edge.domain.rules import Mode
from edge.hardware.keypad import Keypad
from edge.hardware.reader import Key
from edge.hardware.switches import Switches

BOX = (1, 2, 3, 4)


@pytest.mark.parametrize(
    ("keys", "pins"), [("12#", ["12"]), ("12*34#5#", ["34", "5"]), ("##", []), ("12 34#", ["34"])]
)
def test_the_keypad(keys, pins):
    keypad, now, entered = Keypad(), 0, []
    for key in keys:
        now += 6 if key == " " else 1
        entered += [keypad.press(Key(key), now)] if key != " " else []
    assert list(filter(None, entered)) == pins


def test_a_bouncing_press_is_one_press_and_a_spike_is_none():
    levels = iter("00001000010101111110100000")
    switches = Switches({"exit": lambda: next(levels) == "1"})
    changes = [active for step in range(26) for _, active in switches.changes(step * 0.015)]
    assert changes == [False, True, False]


def shown(cues, output, start=0, *, alarms=(), mode=Mode.NORMAL):
    times = [start + 0.05 + step / 10 for step in range(20)]
    levels = [cues.levels(time, released=False, mode=mode, alarms=alarms) for time in times]
    return "".join(".#"[level[output]] for level in levels)


def test_each_message_to_a_visitor_looks_different_and_passers_by_hear_nothing():
    patterns = {}
    for event in [
        Unlock("face"),
        Deny("no match", nearest="Ann", box=BOX),
        Prompt("come closer", BOX),
        Prompt("turn your head", BOX),
        Prompt("enter your PIN"),
        Deny("come closer", box=BOX),
    ]:
        cues = Cues(20)
        cues.hear(event, 0)
        patterns[event] = tuple(shown(cues, part) for part in ("green_led", "red_led", "buzzer"))
    assert len(set(patterns.values())) == len(patterns)
    silent = [event.reason for event, pattern in patterns.items() if "#" not in pattern[2]]
    assert silent == ["come closer"] * 2


def test_a_forced_door_sounds_for_a_minute_and_flashes_on():
    cues, alarms = Cues(20), ["forced open"]
    cues.hear(Alarm("forced open", ""), 0)
    assert "#" in shown(cues, "buzzer", 50, alarms=alarms)
    assert "#" not in shown(cues, "buzzer", 60, alarms=alarms)
    assert "#." in shown(cues, "red_led", 60, alarms=alarms)
    assert "." not in shown(cues, "red_led", 60, mode=Mode.LOCKDOWN)


def test_the_lamp_stays_on_for_a_face_and_does_not_relight_itself():
    cues = Cues(20)
    cues.hear(Prompt("come closer", BOX), 0)
    assert "#" not in shown(cues, "lamp")
    cues.stirred_in_the_dark(10)
    cues.hear(Prompt("come closer", BOX), 25)
    assert "." not in shown(cues, "lamp", 42)
    cues.stirred_in_the_dark(45.5)
    assert "#" not in shown(cues, "lamp", 46)
