"""Trying the camera, the pins and the networks, each in a process that may hang or crash."""

from pathlib import Path
from typing import TypeVar

import msgspec

from edge.recognition.camera.source import CameraError, Source, parse_source
from edge.system.processes import call
from edge.system.settings.camera import Rotation
from edge.system.settings.config import Config

Result = TypeVar("Result")

_PATIENCE_SECONDS = 60


class Film(msgspec.Struct, frozen=True, tag=True):
    source: Source
    preview: bool = False
    encoded_bundle_path: bytes | None = None
    """Whose detector looks for the upright."""
    infrared: bool = False


class Filmed(msgspec.Struct, frozen=True):
    width: int
    height: int
    dark: bool
    upright: Rotation | None
    preview: bytes | None
    """A JPEG of all four rotations."""


class TimePipeline(msgspec.Struct, frozen=True, tag=True):
    encoded_bundle_path: bytes
    config: Config


class Timings(msgspec.Struct, frozen=True):
    """Milliseconds of processor time."""

    search: float
    follow: float
    look: float
    faces: int = 0
    """How many templates each look is compared with."""


class ReadSwitches(msgspec.Struct, frozen=True, tag=True):
    """Answered with the names of those that are active."""

    config: Config


class LoadPicamera(msgspec.Struct, frozen=True, tag=True):
    """Answered with NumPy's version."""


Probe = Film | TimePipeline | ReadSwitches | LoadPicamera


def probe(request: Probe, kind: type[Result]) -> Result:
    return call("edge.interfaces.probes.worker", request, kind, _PATIENCE_SECONDS)


def source_of(text: str | int, folder: Path) -> Source:
    """Never quotes `text`, which may be a mistyped address with its password."""
    try:
        return parse_source(str(text), folder)
    except CameraError:
        raise CameraError(
            "that is no camera and no video file. Name `pi`, a webcam's number or /dev/video "
            "path, or an rtsp:// address."
        ) from None
