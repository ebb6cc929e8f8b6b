"""A Wiegand reader's pulses, gathered on a thread of their own: hashing a PIN is slow."""

import queue
import threading
from collections.abc import Callable, Iterator
from functools import partial

from edge.access.credentials import hash_pin
from edge.config import WiegandConfig
from edge.control.pins import Header
from edge.door.wiegand import Card, Key, Keypad, decode

_GAP_SECONDS = 0.04  # bits are up to 20 ms apart
_WAIT_SECONDS = 0.08
_MOST_PULSES = 256


class Reader:
    def __init__(
        self,
        header: Header,
        wiring: WiegandConfig,
        salt: Callable[[], bytes],
        deliver: Callable[[str | bytes | None], None],
    ) -> None:
        """`deliver` gets a card's number, a PIN's hash, or None for any other key."""
        self._salt = salt
        self._deliver = deliver
        self._pulses: queue.SimpleQueue[tuple[float, str]] = queue.SimpleQueue()
        header.on_falling_edge(wiring.d0, partial(self._heard, "0"))
        header.on_falling_edge(wiring.d1, partial(self._heard, "1"))
        threading.Thread(target=self._read, name="reader", daemon=True).start()

    def _heard(self, bit: str, time: float) -> None:
        if self._pulses.qsize() < _MOST_PULSES:
            self._pulses.put((time, bit))

    def _read(self) -> None:
        keypad = Keypad()
        for time, bits in self._frames():
            match decode(bits):
                case Card(number):
                    self._deliver(number)
                case Key() as key:
                    pin = keypad.press(key, time)
                    self._deliver(hash_pin(pin, self._salt()) if pin else None)

    def _frames(self) -> Iterator[tuple[float, str]]:
        """Split by the kernel's timestamps, which hold however late this thread runs."""
        frame: list[tuple[float, str]] = []
        while True:
            try:
                pulse = self._pulses.get(timeout=_WAIT_SECONDS if frame else None)
            except queue.Empty:
                pulse = None
            if frame and (pulse is None or pulse[0] - frame[-1][0] > _GAP_SECONDS):
                yield frame[-1][0], "".join(bit for _, bit in sorted(frame))
                frame = []
            if pulse:
                frame = [*frame[-_MOST_PULSES:], pulse]
