"""Printing events, on a thread of its own: a reader that stalls must not hold the relay on."""

import json
import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import msgspec

from edge.domain.events import Deny, Event, Fault, Lock, Prompt, Unlock
from edge.system.text import printable

BACKLOG = 1000
_LAST_LINES_SECONDS = 2.0

Format = Callable[[Event, float, bool | None], str]


def as_json(event: Event, when: float, relay_on: bool | None) -> str:
    fields = {"time": when, **msgspec.to_builtins(event)}
    if relay_on is not None:
        fields["relay"] = "on" if relay_on else "off"
    return json.dumps(fields)


def as_text(event: Event, when: float, relay_on: bool | None) -> str:
    clock = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(when))
    relay = {None: "", True: " [relay on]", False: " [relay off]"}[relay_on]
    return printable(f"{clock} {event.kind:6} {event}{relay}")


class EventOutput:
    def __init__(
        self,
        write: Callable[[bytes], object],
        format_event: Format,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._clock = clock
        self._write = write
        self._format = format_event
        self._lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._lost = 0
        self._writer = threading.Thread(target=self._write_lines, name="output", daemon=True)
        self._writer.start()

    def emit(self, event: Event, relay_on: bool | None = None) -> None:
        if self._lines.qsize() >= BACKLOG:
            self._lost += 1
            return
        if self._lost:
            gap = Fault(f"{self._lost} events were lost, because nothing was reading them")
            self._lines.put(self._format(gap, self._clock(), None))
            self._lost = 0
        decision = isinstance(event, Unlock | Lock | Deny | Prompt)
        self._lines.put(self._format(event, self._clock(), relay_on if decision else None))

    def close(self) -> None:
        self._lines.put(None)
        self._writer.join(_LAST_LINES_SECONDS)

    def _write_lines(self) -> None:
        while (line := self._lines.get()) is not None:
            with suppress(OSError):  # the door works on without a reader
                self._write(line.encode() + b"\n")
