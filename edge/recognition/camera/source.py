"""Which camera the owner means. Free of numpy, for the control process's sake."""

import os
import re
from pathlib import Path

import msgspec

from edge.system.errors import FacelatchError

_CHOICES = "Name `pi`, a webcam's number or /dev/video path, an rtsp:// address or a video file."


class CameraError(FacelatchError):
    """The camera cannot be opened, or has stopped."""


class PiCamera(msgspec.Struct, frozen=True, tag=True):
    def __str__(self) -> str:
        return "the Pi camera"


class UsbCamera(msgspec.Struct, frozen=True, tag=True):
    device: int | str

    def __str__(self) -> str:
        return f"camera {self.device}"


class RtspCamera(msgspec.Struct, frozen=True, tag=True):
    address: str

    def __repr__(self) -> str:
        # No part of the address is safe to show: some makers put the password in the path.
        return "the RTSP camera"


class VideoFile(msgspec.Struct, frozen=True, tag=True):
    encoded_path: bytes
    """Bytes, so that a name which is not UTF-8 survives the trip to the vision process."""

    @property
    def path(self) -> Path:
        return Path(os.fsdecode(self.encoded_path))

    def __str__(self) -> str:
        return f"video file {self.path}"


Source = PiCamera | UsbCamera | RtspCamera | VideoFile


def parse_source(text: str, folder: Path) -> Source:
    """`folder` is where a relative file name starts."""
    if text.lower() == "pi":
        return PiCamera()
    if re.fullmatch(r"[0-9]{1,2}", text):
        return UsbCamera(int(text))
    if scheme := re.match(r"rtsps?://", text, re.IGNORECASE):
        return RtspCamera(scheme[0].lower() + text[scheme.end() :])
    path = (folder / text).absolute()
    if text.startswith(("/dev/video", "/dev/v4l/")):
        return UsbCamera(text)
    if os.path.isfile(path):  # noqa: PTH113 - Path.is_file can raise, quoting a mistyped address
        return VideoFile(os.fsencode(path))
    if re.search(r"(?i)\w\w:|@|=|rtsp", text):
        raise CameraError(f"the camera source is no RTSP address and no file. {_CHOICES}")
    raise CameraError(f"there is no video file {path}. {_CHOICES}")


def wrong_rotation_cause(right: int) -> str:
    return (
        "the camera's picture is sideways or upside down, so no face is recognised. "
        f"Set `camera.rotation = {right}` in door.toml, and restart the door."
    )
