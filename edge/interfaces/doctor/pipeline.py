"""The bundle, and how fast this board runs it."""

import os
from collections.abc import Iterator
from contextlib import suppress

from edge.control.interlock import check_fit_for_real_pins
from edge.domain.door.alarms import Trouble
from edge.domain.door.gate import MAX_VERDICT_AGE
from edge.interfaces.doctor.check import Check, failure, needs_sudo
from edge.interfaces.doctor.door_state import DoorState
from edge.interfaces.probes.requests import TimePipeline, Timings, probe, source_of
from edge.recognition.bundle.archive import FORMAT_VERSION, Manifest, read_manifest
from edge.recognition.camera.source import CameraError
from edge.recognition.visit.liveness_mode import for_real_pins
from edge.system.settings.config import Config, ConfigError

_SLOWER = "Check power and cooling, or use a faster Pi."


def check_bundle(door: DoorState) -> Iterator[Check]:
    path, config = door.places.bundle, door.config or Config()
    if cause := door.alarm(Trouble.BUNDLE):
        yield failure("bundle", cause, "Install another: facelatch install BUNDLE")
        return
    if door.state_is_closed:
        yield from map(needs_sudo, ("bundle", "speed"))
        return
    if not path.exists():
        remedy = "Train one with `facelatch train`, then run: facelatch install BUNDLE"
        yield Check("bundle", "fail", "none is installed, so no face opens the door.", remedy)
        return
    manifest = read_manifest(path)
    if unfit := _unfit_for_real_pins(door, manifest, config):
        yield unfit
    timings = probe(TimePipeline(os.fsencode(path), config), Timings)
    liveness = config.faces.liveness_for(for_real_pins(manifest).liveness)
    yield Check("bundle", "ok", f"runs. Faces: {timings.faces}. Liveness: {liveness}.")
    yield from _worth_training_again(manifest)
    yield judge_speed(timings)


def _worth_training_again(manifest: Manifest) -> Iterator[Check]:
    remedy = "Run `facelatch train` again, and install it. People added at the door are kept."
    if manifest.trained_as < FORMAT_VERSION:
        detail = "this bundle has an older model, which refuses residents far more often."
        yield Check("training", "warn", detail, remedy)
    elif manifest.verifier == "dlib":
        detail = "this bundle has dlib's network. Training with the default would refuse less."
        yield Check("training", "ok", detail)


def _unfit_for_real_pins(door: DoorState, manifest: Manifest, config: Config) -> Check | None:
    if not config.has_lock or (door.status and door.status.watching):
        return None
    source = None
    with suppress(CameraError):  # the camera's own check reports this
        source = source_of(config.camera.source, door.places.config.parent)
    try:
        check_fit_for_real_pins(manifest, source, config)
    except ConfigError as error:
        return failure("real pins", error, "Train a new bundle.")
    return None


def judge_speed(timings: Timings) -> Check:
    each_look = timings.follow + timings.look
    slowest_frame = (timings.search + each_look) / 1000
    finding = (
        f"{timings.search:.0f} ms to search a frame for faces, {timings.follow:.0f} ms to follow "
        f"one, {timings.look:.0f} ms for a look at who it is: up to {1000 / each_look:.1f} looks "
        "a second, and opening takes several."
    )
    if slowest_frame > MAX_VERDICT_AGE:
        return Check("speed", "fail", f"{finding} Matches will be refused as stale.", _SLOWER)
    if 2 * slowest_frame > MAX_VERDICT_AGE:
        return Check("speed", "warn", f"{finding} Two faces at once may be too many.", _SLOWER)
    return Check("speed", "ok", finding)
