"""Trying the camera, the pins and the networks, each in a process that may hang or crash."""

import subprocess
import sys
from pathlib import Path
from typing import TypeVar

import msgspec

from edge.recognition.camera.source import CameraError, Source, parse_source
from edge.service.messages import Answer
from edge.system.errors import FacelatchError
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


class ReadSwitches(msgspec.Struct, frozen=True, tag=True):
    """Answered with the names of those that are active."""

    config: Config


class LoadPicamera(msgspec.Struct, frozen=True, tag=True):
    """Answered with NumPy's version."""


Probe = Film | TimePipeline | ReadSwitches | LoadPicamera


def probe(request: Probe, kind: type[Result]) -> Result:
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", "edge.interfaces.probes.worker"],
        stdin=subprocess.PIPE,  # not the command line, where any user could read an RTSP address
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    try:
        reply, _ = child.communicate(msgspec.json.encode(request), _PATIENCE_SECONDS)
        answer = msgspec.json.decode(reply, type=Answer)
    except subprocess.TimeoutExpired:
        raise FacelatchError(f"it hung for {_PATIENCE_SECONDS} s. Reboot, and try again.") from None
    except msgspec.DecodeError:
        raise FacelatchError(
            f"it crashed with status {child.returncode}. Check the free memory, or install again."
        ) from None
    finally:
        child.kill()  # and no wait: a camera can hold a process in the kernel for good
    if answer.error is not None:
        raise FacelatchError(answer.error)
    return msgspec.json.decode(answer.result, type=kind)


def source_of(text: str | int, folder: Path) -> Source:
    """Never quotes `text`, which may be a mistyped address with its password."""
    try:
        return parse_source(str(text), folder)
    except CameraError:
        raise CameraError(
            "that is no camera and no video file. Name `pi`, a webcam's number or /dev/video "
            "path, or an rtsp:// address."
        ) from None
