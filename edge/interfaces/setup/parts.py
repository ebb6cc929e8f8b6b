"""The optional parts and their pins."""

import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from edge.hardware.pins import PinError
from edge.hardware.switches import POLL_SECONDS, Switches
from edge.interfaces.setup.asking import ask, choose, on_when_high, pin_number, say, yes
from edge.interfaces.setup.job import Job
from edge.interfaces.setup.osdp import choose_osdp
from edge.interfaces.setup.reader import choose_keypad
from edge.system.errors import FacelatchError
from edge.system.settings.config import Output, Switch, WiegandConfig


class Part(NamedTuple):
    suggested_pins: dict[str, int]
    at_rest: str = "not pressed"
    active: str = "pressed"


PARTS = {
    "exit_button": Part({"pin": 27}),
    "door_contact": Part({"pin": 22}, "door shut", "door open"),
    "fire": Part({"pin": 23}, "no fire", "fire"),
    "tamper": Part({"pin": 24}, "case shut", "case open"),
    "doorbell": Part({"pin": 25}),
    "scan_button": Part({"pin": 16}),
    "wiegand": Part({"d0": 5, "d1": 6}),
    "osdp": Part({}),
    "lamp": Part({"pin": 12}),
    "green_led": Part({"pin": 13}),
    "red_led": Part({"pin": 19}),
    "buzzer": Part({"pin": 26}),
}


def choose_parts(job: Job) -> None:
    present = [name for name in PARTS if job.draft.table(name)]
    say(f"Optional parts: {', '.join(PARTS)}.")
    wired = ask("List all that are wired", _part_names, " ".join(present) or "none")
    for name in present:
        if name not in wired:
            job.draft.remove(name)
    for place, name in enumerate(wired):
        # Those still to come are left out of the check, so that two parts can swap pins.
        while not _wire(job, name, later=wired[place + 1 :]):
            pass


def _part_names(answer: str) -> list[str]:
    words = set(answer.lower().replace(",", " ").replace("-", "_").split())
    if words != {"none"} and not (words and words <= set(PARTS)):
        raise FacelatchError("give names from that list, with spaces between them, or none.")
    return [name for name in PARTS if name in words]


def _wire(job: Job, name: str, later: Collection[str]) -> bool:
    if name == "osdp":
        return choose_osdp(job, later)
    draft, suggested = job.draft, PARTS[name].suggested_pins

    def accept(answer: str) -> dict[str, int]:
        numbers = answer.lower().replace("gpio", " ").replace(",", " ").split()
        if len(numbers) != len(suggested):
            raise FacelatchError(f"give a GPIO (BCM) number for {' and for '.join(suggested)}.")
        pins = dict(zip(suggested, map(pin_number, numbers), strict=True))
        draft.check(name, pins, later)
        return pins

    default = " ".join(str(draft.table(name).get(key, pin)) for key, pin in suggested.items())
    pins = ask(f"GPIO for {name}{' d0 and d1' if name == 'wiegand' else ''}", accept, default)
    draft.set(name, pins)
    match getattr(draft.check(name, {}, later), name):
        case Output() as output:
            draft.set(name, {"active_high": on_when_high(name, output.active_high)})
        case Switch() as switch:
            return _confirm_sense(job, name, switch)
        case WiegandConfig() as reader:
            choose_keypad(job, reader)
    return True


def _confirm_sense(job: Job, name: str, switch: Switch) -> bool:
    """False to choose another pin."""
    say("Work it now. Each change shows here.")
    while True:
        try:
            with job.header() as header, _showing(name, switch, header.switch(switch)) as active:
                # Enter alone must not accept a fire input or an exit button that is active at rest.
                answer = choose(
                    "Is that right?", ("yes", "reverse", "other pin"), None if active else "yes"
                )
        except PinError as error:
            say(f"  {error}")
            return yes("Keep this pin, untested?", default=False)
        if answer != "reverse":
            job.draft.set(name, {"active_when": switch.active_when})
            return answer == "yes"
        switch = Switch(switch.pin, "open" if switch.active_when == "closed" else "closed")


@contextmanager
def _showing(name: str, switch: Switch, read: Callable[[], bool]) -> Iterator[bool]:
    """Prints the switch's state and every change. Yields whether it was active at first."""
    switches, done = Switches({name: read}), threading.Event()

    def next_state() -> bool | None:
        while not done.wait(POLL_SECONDS):
            for _, active in switches.changes(time.monotonic()):
                return active
        return None

    def show(active: bool) -> None:
        contact = "closed" if active == (switch.active_when == "closed") else "open"
        meaning = PARTS[name].active if active else PARTS[name].at_rest
        say(f"  GPIO {switch.pin} is {contact}, which means: {meaning}")

    def follow() -> None:
        while (active := next_state()) is not None:
            print()
            show(active)

    first = bool(next_state())
    show(first)
    follower = threading.Thread(target=follow, daemon=True)
    follower.start()
    try:
        yield first
    finally:
        done.set()
        follower.join()
