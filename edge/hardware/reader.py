"""A Wiegand reader's pulses, gathered on a thread of their own: hashing a PIN is slow."""

import queue
import threading
from collections.abc import Callable, Iterator
from functools import partial

from edge.domain.credentials import CardOrPin, hash_pin
from edge.hardware.pins import Header
from edge.hardware.wiegand import Card, Key, Keypad, decode
from edge.system.settings.config import WiegandConfig

_GAP_SECONDS = 0.04  # bits are up to 20 ms apart
_WAIT_SECONDS = 0.08
_MOST_PULSES = 256


def listen(
    header: Header, wiring: WiegandConfig, hear: Callable[[Card | Key, float], None]
) -> None:
    """`hear` gets each card or key with its time. With one line busy, neither is listened to."""
    pulses: queue.SimpleQueue[tuple[float, str]] = queue.SimpleQueue()

    def pulse(bit: str, time: float) -> None:
        if pulses.qsize() < _MOST_PULSES:
            pulses.put((time, bit))

    def read() -> None:
        for time, bits in _frames(pulses):
            if (message := decode(bits)) is not None:
                hear(message, time)

    header.on_falling_edges({wiring.d0: partial(pulse, "0"), wiring.d1: partial(pulse, "1")})
    threading.Thread(target=read, name="reader", daemon=True).start()


def _frames(pulses: queue.SimpleQueue[tuple[float, str]]) -> Iterator[tuple[float, str]]:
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
        salt: Callable[[], bytes],
        deliver: Callable[[str | bytes | None], None],
        overhear: Callable[[str], None],
    ) -> None:
        """`deliver` gets a card's number, a PIN's hash, or None for any other key.

        `overhear` gets each card's number too, for an owner who is waiting to learn one.
        """
        self._kind = wiring.keypad
        self._salt = salt
        self._deliver = deliver
        self._overhear = overhear
        self._keypad = Keypad()

    def hear(self, message: Card | Key, time: float) -> None:
        if isinstance(message, Key):
            pin = self._keypad.press(message, time)
            self._deliver(hash_pin(pin, self._salt()) if pin else None)
        else:
            self._deliver(self._credential(message))
            self._overhear(message.number)

    def _credential(self, card: Card) -> str:
        if self._kind in ("none", "keys"):
            return card.number
        shown = CardOrPin(card.number)
        if self._kind == "card":
            shown.pin_hashes = tuple(hash_pin(pin, self._salt()) for pin in card.as_pins())
        return shown
