"""The camera, the pins and the clock: from a running door's status, or else tried here."""

import os
from collections.abc import Iterator
from contextlib import suppress

from edge.access.rules import Rules
from edge.board.doctor.check import Check, failure
from edge.board.doctor.patient import Patient
from edge.board.probes import Film, Filmed, LoadPicamera, ReadSwitches, probe, source_of
from edge.board.pulls import power_on_hazard, safer_pin
from edge.clock import Clock
from edge.config import Config, SiteConfig
from edge.door.alarms import Trouble
from edge.errors import FacelatchError
from edge.recognition.camera.source import PiCamera
from edge.store.rulebook import Rulebook

_SETUP = "Run: sudo facelatch setup"


def check_camera(patient: Patient) -> Iterator[Check]:
    remedy = "Check its cable, and `camera.source` in door.toml."
    if cause := patient.alarm(Trouble.CAMERA):
        yield failure("camera", cause, remedy)
    elif patient.status and patient.status.watching:
        yield Check("camera", "ok", "the door is watching.")
    elif patient.alarm(Trouble.SETTINGS):
        yield Check("camera", "warn", "it is off.", "Correct the settings first.")
    elif patient.status:
        yield Check("camera", "warn", "the door has no picture yet.", "Try again in a minute.")
    elif patient.in_use or patient.config is None:
        yield _untried("camera", patient)
    else:
        source = source_of(patient.config.camera.source, patient.places.config.parent)
        filmed = probe(Film(source), Filmed)
        finding = f"{source} gives {filmed.width}×{filmed.height}"
        if filmed.dark:
            yield Check("camera", "warn", f"{finding}, very dark.", "Uncover it, or add a lamp.")
        else:
            yield Check("camera", "ok", f"{finding}.")


def check_picamera(patient: Patient) -> Iterator[Check]:
    if patient.config is None or str(patient.config.camera.source).lower() != "pi":
        return
    if patient.status and patient.status.watching:
        return
    try:
        yield Check("picamera2", "ok", f"loads with NumPy {probe(LoadPicamera(), str)}.")
    except FacelatchError as error:
        remedy = f"To use {PiCamera()}, run systemd/install.sh, which takes both from apt."
        yield Check("picamera2", "fail", str(error), remedy)


def check_pins(patient: Patient) -> Iterator[Check]:
    config, status = patient.config, patient.status
    if config is None or (patient.in_use and not status):
        yield _untried("pins", patient)
    elif config.relay.pin is None or config.relay.active_high is None:
        # A door that runs without them is simulating its relay.
        yield Check("pins", "warn" if status else "fail", "no relay pin and level are set.", _SETUP)
    else:
        wiring = config.relay.real_wiring(patient.places.config)
        if status:
            lock = "released" if status.released else "locked"
            yield Check("pins", "ok", f"the door holds its pins, and is {lock}.")
        else:
            yield _idle_pins(patient, config)
        if hazard := power_on_hazard(wiring):
            yield Check("relay pin", "warn", hazard, safer_pin(wiring))


def _idle_pins(patient: Patient, config: Config) -> Check:
    from edge.control.failsafe import RECORD  # loads gpiozero

    if os.path.lexists(patient.places.runtime / RECORD):
        remedy = f"Start the door, or run: python -m edge.control.failsafe {patient.places.state}"
        return Check("pins", "fail", "the door was killed, and its relay may still be on.", remedy)
    if active := probe(ReadSwitches(config), list[str]):
        remedy = "If nobody is working it, check its wires, and its sense with `facelatch setup`."
        return Check("pins", "warn", f"active now: {', '.join(active)}.", remedy)
    return Check("pins", "ok", "the header opens, and no switch is active. The relay is untried.")


def check_clock(patient: Patient) -> Iterator[Check]:
    if patient.status:
        witness, needed = patient.status.clock, bool(patient.alarm(Trouble.CLOCK))
    else:
        rules = Rules()
        with suppress(FacelatchError, OSError):  # the rules' own check reports these
            rules = Rulebook(patient.places).load()
        clock = Clock(patient.config.site if patient.config else SiteConfig())
        clock.check(rules.clock_word)
        witness, needed = clock.witness, rules.needs_clock
    if witness:
        yield Check("clock", "ok", f"right, says {witness}.")
    else:
        yield Check(
            "clock",
            "fail" if needed else "warn",
            f"not known to be right, so schedules and visitors {'are' if needed else 'would be'} "
            "refused.",
            "Connect the network, fit a battery clock, or run: facelatch clock --trust",
        )


def _untried(name: str, patient: Patient) -> Check:
    if patient.in_use:
        return Check(name, "warn", "not checked: a door may be using it.", "See the `door` line.")
    return Check(name, "warn", "not checked without settings.", "See the `settings` line.")
