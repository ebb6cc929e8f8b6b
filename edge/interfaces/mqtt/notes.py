"""Telling the journal what was ignored."""

import math
from collections.abc import Callable

from edge.interfaces.client.connection import Client
from edge.service.messages.history import Note

_NOTE_SECONDS = 60.0


class Notes:
    def __init__(self, door: Client, subject: str, clock: Callable[[], float]) -> None:
        self._door = door
        self._subject = subject
        self._clock = clock
        self._noted: dict[str, float] = {}

    def ignore(self, why: str) -> None:
        """Noted sparingly, or a flood would push real entries out of the journal."""
        if self._clock() - self._noted.get(why, -math.inf) >= _NOTE_SECONDS:
            self._noted[why] = self._clock()
            self._door.ask(Note(f"{self._subject} ignored: {why}"))
