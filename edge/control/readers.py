"""From a reader's messages to the control loop. This runs on the reader's thread, because hashing
a PIN is slow."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from edge.control.loop import ControlLoop
from edge.domain.credentials import Card, Pin, Reading, hash_pin
from edge.domain.door.alarms import Trouble
from edge.domain.events import Event, Fault
from edge.hardware.claims import Claim
from edge.hardware.keypad import Keypad, pins_in
from edge.hardware.osdp.reader import OsdpReader
from edge.hardware.pins import Header
from edge.hardware.reader import Health, Key, Message, Reader, Unreadable
from edge.hardware.wiegand import WiegandReader
from edge.service.context import Context
from edge.store.reader_key import ReaderKey

_FREE_REPORTS = 5
_SECONDS_PER_REPORT = 600.0


def start_readers(door: Context, loop: ControlLoop, header: Header) -> dict[str, Claim[Any]]:
    """Returns their claims on pins, by their table in door.toml."""

    def start(reader: Reader, keypad: str | None) -> Claim[None]:
        loop.readers.append(reader)
        return Claim(partial(reader.start, ReaderInput(loop, keypad, door.report).hear))

    def is_pulsing() -> bool:
        return loop.door.latch.next_deadline is not None

    claims = {}
    if wiegand := door.config.wiegand:
        claims["wiegand"] = start(WiegandReader(header, wiegand), wiegand.keypad)
    if osdp := door.config.osdp:
        start(OsdpReader(osdp, ReaderKey(door.places.state).load, is_pulsing), "keys")
    return claims


class ReaderInput:
    def __init__(
        self, loop: ControlLoop, keypad: str | None, report: Callable[[Event], None]
    ) -> None:
        """`keypad` is how the reader sends a PIN, as in `wiegand.keypad`."""
        self._loop = loop
        self._kind = keypad
        self._report = report
        self._keypad = Keypad()
        self._quiet_until = -math.inf
        self._unreported = 0

    def hear(self, message: Message, time: float) -> None:
        match message:
            case Card():
                self._card(message, time)
            case Key():
                pin = self._keypad.press(message, time)
                self._deliver(Reading(pins=self._hashed([pin]), time=time) if pin else None)
            case Unreadable(what):
                self._loop.card_wait.missed(what)
                self._report_sparingly(what)
            case Health():
                self._keypad = Keypad()
                self._loop.inbox.put(partial(self._raise_alarms, message))

    def _card(self, card: Card, time: float) -> None:
        pins = self._hashed(pins_in(card)) if self._kind == "card" else ()
        # Someone who types their PIN meanwhile must not have it stored as a card.
        is_a_pin = any(map(self._loop.door.rules.people.holders, pins))
        if is_a_pin or not self._loop.card_wait.takes(card, time):
            self._deliver(Reading(card, pins, self._kind not in ("none", "keys"), time))

    def _hashed(self, pins: list[str]) -> tuple[Pin, ...]:
        rules = self._loop.door.rules
        salts = rules.people.pin_salts or {rules.salt}
        return tuple(hash_pin(pin, salt) for pin in pins for salt in salts)

    def _deliver(self, reading: Reading | None) -> None:
        self._loop.inbox.put(partial(self._loop.read, reading))

    def _raise_alarms(self, health: Health) -> None:
        self._loop.door.alarms.set(Trouble.READER_TAMPER, health.tamper)
        self._loop.door.alarms.set(Trouble.READER, health.fault)

    def _report_sparingly(self, what: str) -> None:
        """A few at once and then one every ten minutes, so that noise cannot fill the journal."""
        now = self._loop.clock().steady
        if self._quiet_until - now > (_FREE_REPORTS - 1) * _SECONDS_PER_REPORT:
            self._unreported += 1
            return
        self._quiet_until = max(self._quiet_until, now) + _SECONDS_PER_REPORT
        more = f" (and {self._unreported:,} more since the last report)" * bool(self._unreported)
        self._unreported = 0
        self._report(Fault(f"the reader sent {what}{more}. Check its format and its wires."))
