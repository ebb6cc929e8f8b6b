"""What the camera shows the owner. Free of numpy."""

import msgspec


class FaceInView(msgspec.Struct, frozen=True):
    box: tuple[float, float, float, float]
    """Left, top, width and height, as shares of the picture."""
    person: str | None
    refusal: str | None
    """With neither, it is still being judged."""


class View(msgspec.Struct, frozen=True, tag=True):
    time: float
    jpeg: bytes
    faces: tuple[FaceInView, ...]
    is_dark: bool = False


class Capture(msgspec.Struct, frozen=True, tag=True):
    hint: str
    """For the person at the camera."""
    progress: float
    done: bool = False
    portraits: tuple[bytes, ...] = ()
    """JPEGs, once it is done. None at all if it has failed, and then `hint` says why."""
