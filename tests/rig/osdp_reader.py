"""libosdp's own peripheral, at the far end of a pseudo-terminal."""

import os
import tty
from contextlib import suppress
from pathlib import Path

import osdp
from osdp import Capability, StatusReportType, commands, events

from tests.rig.board import wait_until

ADDRESS = 7


class Cable(osdp.Channel):
    def __init__(self, device: Path) -> None:
        self._far, self._near = os.openpty()
        tty.setraw(self._near)
        os.set_blocking(self._far, False)
        self.device = device
        device.symlink_to(os.ttyname(self._near))
        self.is_cut = False
        self.traffic = b""
        self.replies = 0

    def read(self, max_bytes: int) -> bytes:
        data = b""
        with suppress(OSError):
            data = os.read(self._far, max_bytes)
        self.traffic += data
        return b"" if self.is_cut else data

    def write(self, buf: bytes) -> int:
        self.traffic += buf
        self.replies += 1
        with suppress(OSError):
            os.write(self._far, buf)
        return len(buf)

    def flush(self) -> None:
        pass

    def unplug(self) -> None:
        if self.device.is_symlink():
            self.device.unlink()
            os.close(self._far)
            os.close(self._near)
            self._far = -1


class Peripheral:
    """Without a key, it is in its install mode if `is_new`, and else knows only plain text."""

    def __init__(self, cable: Cable, key: bytes | None = None, *, is_new: bool = False) -> None:
        self.commands: list[osdp.Command] = []
        self._cable = cable
        self._is_tampered = False
        flags = [osdp.LibFlag.InstallMode] if is_new else []
        parts = [(Capability.LEDControl, 1, 1), (Capability.AudibleControl, 1, 1)]
        self._device = osdp.PeripheralDevice(
            osdp.PDInfo(ADDRESS, cable, key, flags=flags),
            osdp.PDCapabilities(parts),
            osdp.LogLevel.Emergency,
            self._obey,
        )
        self._device.start()

    def show_card(self, bits: str) -> None:
        size = (len(bits) + 7) // 8
        data = int(bits.ljust(8 * size, "0"), 2).to_bytes(size, "big")
        assert self._device.submit_event(events.CardRead(data=data, bits=len(bits)))

    def type_keys(self, keys: bytes) -> None:
        assert self._device.submit_event(events.KeyPress(data=keys))

    def tamper(self, is_tampered: bool) -> None:
        self._is_tampered = is_tampered
        report = events.Status(type=StatusReportType.Local, report=bytes([is_tampered, 0]))
        assert self._device.submit_event(report)

    def await_polls(self) -> None:
        """Enough of them for the door to know that nothing old is waiting here."""
        before = self._cable.replies
        wait_until(lambda: self._cable.replies >= before + 6)

    def remove(self) -> None:
        if self._device.thread:
            self._device.teardown()

    def _obey(self, command: osdp.Command) -> osdp.Command | None:
        self.commands.append(command)
        if isinstance(command, commands.Status):
            return commands.Status(type=command.type, report=bytes([self._is_tampered, 0]))
        return None
