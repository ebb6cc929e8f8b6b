"""The driver's pipes to the control process. Neither ever makes the driver wait."""

import math
import os
from contextlib import suppress
from typing import IO

import msgspec

from edge.domain.bolt import BoltOrder, BoltReport
from edge.system.processes import to_line

_HEARTBEAT_SECONDS = 1.0


class Pipes:
    def __init__(self, orders: IO[bytes], reports: IO[bytes]) -> None:
        self._orders = orders
        self._reports = reports
        for pipe in (orders, reports):
            os.set_blocking(pipe.fileno(), False)
        self._rest = b""
        self._last: BoltReport | None = None
        self._last_at = -math.inf
        self.is_closed = False
        """The control process has ended, or is about to."""

    def orders(self) -> list[BoltOrder]:
        """All that are waiting."""
        while data := self._orders.read():
            self._rest += data
        self.is_closed = data is not None  # None only means that nothing is waiting
        *lines, self._rest = self._rest.split(b"\n")
        return [msgspec.json.decode(line, type=BoltOrder) for line in lines]

    def report(self, report: BoltReport, now: float) -> None:
        if report != self._last or now - self._last_at >= _HEARTBEAT_SECONDS:
            self._last, self._last_at = report, now
            with suppress(OSError):  # locking goes on while the door is stalled or dead
                os.write(self._reports.fileno(), to_line(report))
