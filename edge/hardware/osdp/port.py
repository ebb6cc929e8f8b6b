"""The serial port, as libosdp's channel."""

import errno
import os
from collections.abc import Callable

import osdp
import serial

from edge.system.errors import FacelatchError
from edge.system.settings.osdp import OsdpSettings

_WRITE_SECONDS = 0.5
_REMEDIES = {
    errno.EACCES: "The door's user must be in the group `dialout`.",
    errno.EAGAIN: "Stop the other program that is using it.",
}


class Port(osdp.Channel):
    """Its methods are called from C, so they keep an error in `failure` and raise none."""

    def __init__(self, settings: OsdpSettings, on_packet: Callable[[bytes], None]) -> None:
        """`on_packet` gets each packet just before it is sent."""
        self._device = settings.device
        self._on_packet = on_packet
        self.failure: str | None = None
        self.has_heard = False
        try:
            self._serial = serial.Serial(
                self._device, settings.baud, timeout=0, write_timeout=_WRITE_SECONDS, exclusive=True
            )
        except (OSError, ValueError) as error:
            number = getattr(error, "errno", None) or 0
            cause = os.strerror(number) if number else "it is no serial port"
            remedy = _REMEDIES.get(number, "Check the adapter, and `osdp.device` in door.toml.")
            raise FacelatchError(f"cannot open {self._device}: {cause}. {remedy}") from error

    def read(self, max_bytes: int) -> bytes:
        try:
            data = bytes(self._serial.read(max_bytes))
        except OSError:
            self._fail()
            return b""
        self.has_heard |= bool(data)
        return data

    def write(self, buf: bytes) -> int:
        self._on_packet(bytes(buf))
        try:
            self._serial.write(buf)
        except OSError:
            self._fail()
        return len(buf)

    def flush(self) -> None:
        self.read(4096)

    def close(self) -> None:
        self._serial.close()

    def _fail(self) -> None:
        self.failure = f"{self._device} has stopped working. Check that the adapter is plugged in."
