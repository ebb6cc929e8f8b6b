"""Choosing the camera, and its rotation."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from edge.interfaces.probes.requests import Film, Filmed, probe, source_of
from edge.interfaces.setup.asking import ask, ask_unseen, choose, say, yes
from edge.interfaces.setup.job import Job
from edge.recognition.camera.source import CameraError, Source, UsbCamera, VideoFile
from edge.system.at_rest.record import read_record
from edge.system.errors import FacelatchError
from edge.system.private import SHARED_MEMORY

_KEEP = "keep"


def choose_camera(job: Job) -> None:
    bundle = os.fsencode(job.places.bundle) if job.places.bundle.exists() else None
    say("Stand in front of the camera: it takes a picture, to find which way is up.")
    while True:
        setting, source = _ask_source(job)
        infrared = job.draft.config.camera.infrared
        request = Film(source, preview=True, encoded_bundle_path=bundle, infrared=infrared)
        try:
            filmed = probe(request, Filmed)
        except FacelatchError as error:
            say(f"  {error}")
            if not yes("Keep this camera, untested?", default=False):
                continue
            filmed = None
        break
    if isinstance(source, VideoFile) and not job.mock_gpio:
        say("A video file drives real pins only with `allow_video_file = true` under [overrides].")
    job.draft.set("camera", {"source": setting, "rotation": _ask_rotation(job, filmed)})


def _ask_source(job: Job) -> tuple[str | int, Source]:
    present = job.draft.config.camera.source

    def accept(answer: str) -> tuple[str | int, Source]:
        if answer in (_KEEP, str(present)):
            return present, source_of(present, job.places.config.parent)
        if answer.lower() == "rtsp":
            answer = ask_unseen("Its address, rtsp://user:password@host/path")
        match source := source_of(answer, Path()):
            case UsbCamera(device):
                return device, source
            case VideoFile():
                return str(source.path), source
        return answer, source

    try:
        described = str(source_of(present, job.places.config.parent))
    except CameraError:
        described = "one that cannot be found"
    plain = isinstance(present, int) or present == "pi"
    if not plain:
        say(f"The present source is {described}.")
    question = "Camera (pi, a webcam's number or /dev/video path, or rtsp)"
    return ask(question, accept, present if plain else _KEEP)


def _ask_rotation(job: Job, filmed: Filmed | None) -> int:
    def answer(default: int) -> int:
        return int(choose("Rotation, in degrees clockwise", ("0", "90", "180", "270"), default))

    present = job.draft.table("camera").get("rotation")
    if filmed is None:
        return answer(present or 0)
    say(f"It works: {filmed.width}×{filmed.height}{', but very dark' if filmed.dark else ''}.")
    if filmed.upright is not None:
        say(f"A face is upright at rotation {filmed.upright}.")
        return answer(filmed.upright if present is None else present)
    folder = SHARED_MEMORY if read_record(job.places.state) else None
    with _private_picture(filmed.preview or b"", folder) as path:
        say(f"Until you answer, {path} shows each rotation. Open it, or fetch it with scp.")
        return answer(present or 0)


@contextmanager
def _private_picture(jpeg: bytes, folder: Path | None) -> Iterator[str]:
    with tempfile.NamedTemporaryFile(prefix="facelatch-", suffix=".jpg", dir=folder) as file:
        file.write(jpeg)
        file.flush()
        if (owner := os.environ.get("SUDO_UID")) and os.geteuid() == 0:
            os.fchown(file.fileno(), int(owner), -1)  # scp does not run under sudo
        yield file.name
