"""The `[osdp]` table of door.toml."""

from typing import Annotated, Literal

import msgspec

Baud = Literal[9600, 19200, 38400, 57600, 115200, 230400]


class OsdpSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    device: str
    """The RS-485 adapter's serial port."""
    address: Annotated[int, msgspec.Meta(ge=0, le=126)] = 0
    baud: Baud = 9600

    def __post_init__(self) -> None:
        if not (self.device.startswith("/") and self.device.isprintable()):
            raise ValueError("`device` must be a full path, such as '/dev/ttyUSB0'")
