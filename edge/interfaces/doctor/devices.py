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
from edge.interfaces.doctor.door_state import DoorState
from edge.interfaces.probes.requests import (
    Film,
    Filmed,
    LoadPicamera,
    ReadSwitches,
    probe,
    source_of,
)
from edge.recognition.camera.source import PiCamera, wrong_rotation_cause
from edge.service.messages.door import GetView
from edge.store.rules import RulesStore
from edge.system.clock import Clock
from edge.system.errors import FacelatchError
from edge.system.settings.camera import CameraConfig
from edge.system.settings.config import Config, SiteConfig

_SETUP = "Run: sudo facelatch setup"
_CHECK_CAMERA = "Check its cable, and `camera.source` in door.toml."
_LIGHT_IT = "Uncover it, or add a lamp."


def check_camera(door: DoorState) -> Iterator[Check]:
    if cause := door.alarm(Trouble.CAMERA):
        yield failure("camera", cause, _CHECK_CAMERA)
    elif door.status and door.status.watching:
        yield _watched_picture(door)
    elif door.alarm(Trouble.SETTINGS):
        yield Check("camera", "warn", "it is off.", "Correct the settings first.")
    elif door.alarm(Trouble.BUNDLE):
        yield Check("camera", "warn", "it is off until a bundle runs.", "See the `bundle` line.")
    elif door.alarm(Trouble.KEY):
        yield Check("camera", "warn", "it is off without the key.", "See the `encryption` line.")
    elif door.status:
        yield Check("camera", "warn", "the door has no picture yet.", "Try again in a minute.")
    elif door.in_use or door.config is None:
        yield _untried("camera", door)
    else:
        yield _own_picture(door, door.config.camera)


def _watched_picture(door: DoorState) -> Check:
    view = Client(door.places, only_running=True).ask(GetView(), View | None)
    if view is None:
        return Check("camera", "warn", "the door sent no picture in time.", "Try again.")
    if view.is_dark:
        return Check("camera", "warn", "the door's picture is black or very dark.", _LIGHT_IT)
    return Check("camera", "ok", "the door is watching.")


def _own_picture(door: DoorState, camera: CameraConfig) -> Check:
    source, bundle = source_of(camera.source, door.places.config.parent), door.places.bundle
    detector_in = os.fsencode(bundle) if os.access(bundle, os.R_OK) else None
    filmed = probe(Film(source, encoded_bundle_path=detector_in, infrared=camera.infrared), Filmed)
    if filmed.upright is not None and filmed.upright != camera.rotation:
        return failure("camera", wrong_rotation_cause(filmed.upright), _CHECK_CAMERA)
    finding = f"{source} gives {filmed.width}×{filmed.height}"
    if filmed.dark:
        return Check("camera", "warn", f"{finding}, black or very dark.", _LIGHT_IT)
    return Check("camera", "ok", f"{finding}.")


def check_picamera(door: DoorState) -> Iterator[Check]:
    if door.config is None or str(door.config.camera.source).lower() != "pi":
        return
    if door.status and door.status.watching:
        return
    try:
        yield Check("picamera2", "ok", f"loads with NumPy {probe(LoadPicamera(), str)}.")
    except FacelatchError as error:
        remedy = f"To use {PiCamera()}, run `sudo facelatch-installer`. It takes both from apt."
        yield Check("picamera2", "fail", str(error), remedy)


def check_pins(door: DoorState) -> Iterator[Check]:
    config, status = door.config, door.status
    if cause := door.alarm(Trouble.PINS):
        yield failure("pins", cause, "Free the pin, or choose another: sudo facelatch setup")
    elif config is None or (door.in_use and not status):
        yield _untried("pins", door)
    elif config.smart_lock:
        if config.pins():
            held = Check("pins", "ok", "the door holds its pins.")
            yield held if status else _idle_pins(door, config)
    elif config.relay.pin is None or config.relay.active_high is None:
        # A door that runs without them is simulating its relay.
        yield Check("pins", "warn" if status else "fail", "no relay pin and level are set.", _SETUP)
    else:
        wiring = config.relay.real_wiring(door.places.config)
        if status:
            lock = "released" if status.released else "locked"
            yield Check("pins", "ok", f"the door holds its pins, and is {lock}.")
        else:
            yield _idle_pins(door, config)
        if hazard := power_on_hazard(wiring):
            yield Check("relay pin", "warn", hazard, safer_pin(wiring))


def _idle_pins(door: DoorState, config: Config) -> Check:
    from edge.control.failsafe import RECORD  # loads gpiozero

    if os.path.lexists(door.places.runtime / RECORD):
        remedy = f"Start the door, or run: python -m edge.control.failsafe {door.places.state}"
        return Check("pins", "fail", "the door was killed, and its relay may still be on.", remedy)
    if active := probe(ReadSwitches(config), list[str]):
        remedy = "If nobody is working it, check its wires, and its sense with `facelatch setup`."
        return Check("pins", "warn", f"active now: {', '.join(active)}.", remedy)
    return Check("pins", "ok", "the header opens, and no switch is active. The relay is untried.")


def check_clock(door: DoorState) -> Iterator[Check]:
    if door.status:
        source, needed = door.status.clock, bool(door.alarm(Trouble.CLOCK))
    else:
        rules = Rules()
        with suppress(FacelatchError, OSError):  # the rules' own check reports these
            rules = RulesStore(door.places).load()
        clock = Clock(door.config.site if door.config else SiteConfig())
        clock.check(rules.owner_time)
        source, needed = clock.source, rules.needs_clock
    if source:
        yield Check("clock", "ok", f"right, says {source}.")
    else:
        yield Check(
            "clock",
            "fail" if needed else "warn",
            f"not known to be right, so schedules and visitors {'are' if needed else 'would be'} "
            "refused.",
            "Connect the network, fit a battery clock, or run: facelatch clock --set TIME",
        )


def _untried(name: str, door: DoorState) -> Check:
    if door.in_use:
        return Check(name, "warn", "not checked: a door may be using it.", "See the `door` line.")
    return Check(name, "warn", "not checked without settings.", "See the `settings` line.")
