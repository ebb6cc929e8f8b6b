"""A Wiegand reader: pulses on two pins, gathered into frames on a thread of their own."""

import queue
import threading
from collections.abc import Iterator
from functools import partial

from edge.domain.door.cues import Signals
from edge.hardware.frames import decode
from edge.hardware.pins import Header
from edge.hardware.reader import Hear
from edge.system.settings.config import WiegandConfig

_GAP_SECONDS = 0.04  # bits are up to 20 ms apart
_WAIT_SECONDS = 0.08
_MOST_PULSES = 256


class WiegandReader:
    def __init__(self, header: Header, wiring: WiegandConfig) -> None:
        self._header = header
        self._wiring = wiring

    def start(self, hear: Hear) -> None:
        """With one line busy, neither is listened to."""
        pulses: queue.Queue[tuple[float, str]] = queue.Queue()

        def pulse(bit: str, time: float) -> None:
            if pulses.qsize() < _MOST_PULSES:
                pulses.put((time, bit))

        def read() -> None:
            for time, bits in _frames(pulses):
                hear(decode(bits), time)

        d0, d1 = self._wiring.d0, self._wiring.d1
        self._header.on_falling_edges({d0: partial(pulse, "0"), d1: partial(pulse, "1")})
        threading.Thread(target=read, name="reader", daemon=True).start()

    def show(self, signals: Signals) -> None:
        """Wiegand carries nothing back. Its light and buzzer are wired as outputs of the panel."""


def _frames(pulses: queue.Queue[tuple[float, str]]) -> Iterator[tuple[float, str]]:
    """Split by the kernel's timestamps, which hold however late this thread runs."""
    frame: list[tuple[float, str]] = []
    while True:
        try:
            pulse = pulses.get(timeout=_WAIT_SECONDS if frame else None)
        except queue.Empty:
            pulse = None
        if frame and (pulse is None or pulse[0] - frame[-1][0] > _GAP_SECONDS):
            yield frame[-1][0], "".join(bit for _, bit in sorted(frame))
            frame = []
        if pulse:
            frame = [*frame[-_MOST_PULSES:], pulse]
