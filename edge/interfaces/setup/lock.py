"""The lock, its relay, and the test that a relay must pass to be saved."""

import time
from contextlib import ExitStack

import msgspec

from edge.control.failsafe import recorded_relay
from edge.hardware.pins import PinError
from edge.hardware.pulls import power_on_hazard, safer_pin
from edge.interfaces.setup.asking import ask, choose, on_when_high, pin_number, say, yes
from edge.interfaces.setup.job import Job
from edge.system.errors import FacelatchError
from edge.system.settings.config import ConfigError, Wiring

TEST_SECONDS = 2.0
_SUGGESTED_PIN = 17


def choose_lock(job: Job) -> None:
    present = job.draft.config.lock
    say("Without power, a fail-secure strike stays locked and a fail-safe magnetic lock lets go.")
    while True:
        kind = choose("Lock", ("fail-secure", "fail-safe"), present.kind)
        duty = yes("Does its maker rate it to stay released for hours?", present.continuous_duty)
        values = {"kind": kind, "continuous_duty": duty}
        try:
            job.draft.check("lock", values)
            break
        except ConfigError as error:
            say(f"  {error}")
    job.draft.set("lock", values)
    if kind == "fail-safe":
        say("Wire it through the relay's NC contact, with the fire alarm and an exit button in")
        say("series with its supply: the way out must not depend on the Pi.")
        say("See: facelatch manual wiring")


def choose_relay(job: Job) -> None:
    present = job.draft.original.relay
    while True:
        wiring = _ask_wiring(job)
        say("The test switches the relay. Disconnect the lock first, and watch the relay's light.")
        if yes("Test the relay now?", default=False):
            if _passes_test(job, wiring):
                break
        elif (wiring.pin, wiring.active_high) == (present.pin, present.active_high):
            break
        else:
            say("  A new pin or level is saved only once it has passed the test.")
        if not yes("Try again?", default=True):
            raise FacelatchError("the relay has not passed its test, so nothing was saved.")
    job.draft.set("relay", msgspec.structs.asdict(wiring))


def _ask_wiring(job: Job) -> Wiring:
    present = job.draft.original.relay

    def free_pin(answer: str) -> int:
        pin = pin_number(answer)
        job.draft.check("relay", {"pin": pin, "active_high": None})
        return pin

    while True:
        pin = ask("The relay's GPIO number", free_pin, present.pin or _SUGGESTED_PIN)
        wiring = Wiring(pin, on_when_high("relay", present.active_high))
        try:
            job.draft.check("relay", msgspec.structs.asdict(wiring))
        except ConfigError as error:
            say(f"  {error}")
            continue
        if hazard := power_on_hazard(wiring):
            say(f"Warning: {hazard} {safer_pin(wiring)}")
        return wiring


def _passes_test(job: Job, wiring: Wiring) -> bool:
    try:
        with ExitStack() as stack:
            header = stack.enter_context(job.header())
            if job.mock_gpio:  # no record, or the failsafe would drive the real pin
                say("This relay is simulated, so the test says nothing about a real one.")
                relay = header.output(wiring)
            else:
                relay = stack.enter_context(recorded_relay(header, wiring, job.places.runtime))
            if not yes("Is the relay off now?"):
                say("  Then the level is probably the wrong way round. Keep the lock disconnected.")
                return False
            # Timed, and nothing is printed meanwhile: a stalled terminal must not hold it on.
            say(f"Switching it on for {TEST_SECONDS:g} s.")
            relay.set(True)
            time.sleep(TEST_SECONDS)
            relay.set(False)
            if yes("Did it switch on?") and yes("Is it off again?"):
                return True
    except PinError as error:
        say(f"  {error}")
        return False
    say("  Check the pin, the relay's supply, and that the module is made for 3.3 V.")
    return False
