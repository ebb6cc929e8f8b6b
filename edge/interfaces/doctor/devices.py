"""The camera, the pins and the clock: from a running door's status, or else tried here."""

import os
from collections.abc import Iterator
from contextlib import suppress

from edge.domain.door.alarms import Trouble
from edge.domain.live_view import View
from edge.domain.rules import Rules
from edge.hardware.pulls import power_on_hazard, safer_pin
from edge.interfaces.client.connection import Client
from edge.interfaces.doctor.check import Check, failure
from edge.interfaces.doctor.door_state import Patient
from edge.interfaces.probes.requests import (
    Film,
    Filmed,
    LoadPicamera,
    ReadSwitches,
    probe,
    source_of,
)
from edge.recognition.camera.source import PiCamera, wrong_rotation_cause
from edge.service.messages import GetView
from edge.store.rules import Rulebook
from edge.system.clock import Clock
from edge.system.errors import FacelatchError
from edge.system.settings.camera import CameraConfig
from edge.system.settings.config import Config, SiteConfig

_SETUP = "Run: sudo facelatch setup"
_CHECK_CAMERA = "Check its cable, and `camera.source` in door.toml."
_LIGHT_IT = "Uncover it, or add a lamp."


def check_camera(patient: Patient) -> Iterator[Check]:
    if cause := patient.alarm(Trouble.CAMERA):
        yield failure("camera", cause, _CHECK_CAMERA)
    elif patient.status and patient.status.watching:
        yield _watched_picture(patient)
    elif patient.alarm(Trouble.SETTINGS):
        yield Check("camera", "warn", "it is off.", "Correct the settings first.")
    elif patient.alarm(Trouble.BUNDLE):
        yield Check("camera", "warn", "it is off until a bundle runs.", "See the `bundle` line.")
    elif patient.status:
        yield Check("camera", "warn", "the door has no picture yet.", "Try again in a minute.")
    elif patient.in_use or patient.config is None:
        yield _untried("camera", patient)
    else:
        yield _own_picture(patient, patient.config.camera)


def _watched_picture(patient: Patient) -> Check:
    view = Client(patient.places, only_running=True).ask(GetView(), View | None)
    if view is None:
        return Check("camera", "warn", "the door sent no picture in time.", "Try again.")
    if view.is_dark:
        return Check("camera", "warn", "the door's picture is black or very dark.", _LIGHT_IT)
    return Check("camera", "ok", "the door is watching.")


def _own_picture(patient: Patient, camera: CameraConfig) -> Check:
    source, bundle = source_of(camera.source, patient.places.config.parent), patient.places.bundle
    detector_in = os.fsencode(bundle) if os.access(bundle, os.R_OK) else None
    filmed = probe(Film(source, encoded_bundle_path=detector_in, infrared=camera.infrared), Filmed)
    if filmed.upright is not None and filmed.upright != camera.rotation:
        return failure("camera", wrong_rotation_cause(filmed.upright), _CHECK_CAMERA)
    finding = f"{source} gives {filmed.width}×{filmed.height}"
    if filmed.dark:
        return Check("camera", "warn", f"{finding}, black or very dark.", _LIGHT_IT)
    return Check("camera", "ok", f"{finding}.")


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
    if cause := patient.alarm(Trouble.PINS):
        yield failure("pins", cause, "Free the pin, or choose another: sudo facelatch setup")
    elif config is None or (patient.in_use and not status):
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
            "Connect the network, fit a battery clock, or run: facelatch clock --set TIME",
        )


def _untried(name: str, patient: Patient) -> Check:
    if patient.in_use:
        return Check(name, "warn", "not checked: a door may be using it.", "See the `door` line.")
    return Check(name, "warn", "not checked without settings.", "See the `settings` line.")
