"""A Wiegand reader's pulses, gathered on a thread of their own: hashing a PIN is slow."""

import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from edge.domain.credentials import Card, Pin, Reading, hash_pin
from edge.hardware.pins import Header
from edge.hardware.wiegand import Key, Keypad, decode, pins_in
from edge.system.settings.config import WiegandConfig

_GAP_SECONDS = 0.04  # bits are up to 20 ms apart
_WAIT_SECONDS = 0.08
_MOST_PULSES = 256


def listen(
    header: Header, wiring: WiegandConfig, hear: Callable[[Card | Key, float], None]
) -> None:
    """`hear` gets each card or key with its time. With one line busy, neither is listened to."""
    pulses: queue.Queue[tuple[float, str]] = queue.Queue()

    def pulse(bit: str, time: float) -> None:
        if pulses.qsize() < _MOST_PULSES:
            pulses.put((time, bit))

    def read() -> None:
        for time, bits in _frames(pulses):
            if (message := decode(bits)) is not None:
                hear(message, time)

    header.on_falling_edges({wiring.d0: partial(pulse, "0"), wiring.d1: partial(pulse, "1")})
    threading.Thread(target=read, name="reader", daemon=True).start()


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


class Reader:
    """From cards and keys to credentials."""

    def __init__(
        self,
        wiring: WiegandConfig,
        salts: Callable[[], Iterable[bytes]],
        deliver: Callable[[Reading | None], None],
        overhear: Callable[[str], None],
    ) -> None:
        """`deliver` gets each card or PIN, and None for any other key.

        `overhear` gets each card's number too, for an owner who is waiting to learn one.
        """
        self._kind = wiring.keypad
        self._salts = salts
        self._deliver = deliver
        self._overhear = overhear
        self._keypad = Keypad()

    def hear(self, message: Card | Key, time: float) -> None:
        if isinstance(message, Key):
            pin = self._keypad.press(message, time)
            self._deliver(Reading(pins=self._hashed([pin])) if pin else None)
        else:
            pins = self._hashed(pins_in(message)) if self._kind == "card" else ()
            self._deliver(Reading(message, pins, may_be_pin=self._kind not in ("none", "keys")))
            self._overhear(message.number)

    def _hashed(self, pins: list[str]) -> tuple[Pin, ...]:
        return tuple(hash_pin(pin, salt) for pin in pins for salt in self._salts())
