"""The `[camera]` table of door.toml. Free of numpy, for the control process's sake."""

from typing import Annotated, Literal

import msgspec

Rotation = Literal[0, 90, 180, 270]


class CameraConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    source: str | Annotated[int, msgspec.Meta(ge=0)] = "pi"
    rotation: Rotation = 0
    """Degrees clockwise that make the picture upright."""
    infrared: bool = False
    """The camera has no infrared filter, or turns infrared in the dark."""
