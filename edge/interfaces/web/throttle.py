"""Slowing down whoever guesses a password or a token, and nobody else."""

import math
import threading
from collections.abc import Callable
from enum import Enum, auto

from edge.domain.door.lockout import Lockout

MOST_STRANGERS = 64
_REMEMBERED_SECONDS = 6 * 3600
_BETWEEN_NOTES_SECONDS = 600
_EVERYONE_ELSE = "*"


class Attempt(Enum):
    RIGHT = auto()
    WRONG = auto()
    PAUSED = auto()


class Throttle:
    """Each source is paused for its own mistakes. Strangers past a number share one pause, so
    that changing address gains little; a familiar source never shares."""

    def __init__(self, note: Callable[[str], None], guessed: str = "passwords") -> None:
        self._guessed = guessed
        self._note = note
        self._lock = threading.Lock()
        self._records: dict[str, tuple[Lockout, float]] = {}
        self._unnoted = 0
        self._noted_at = -math.inf

    def attempt(
        self, source: str, is_right: Callable[[], bool], now: float, *, familiar: bool = False
    ) -> Attempt:
        with self._lock:  # or guesses sent together would all be tried before the first counts
            self._records = {
                key: record
                for key, record in self._records.items()
                if now - record[1] < _REMEMBERED_SECONDS
            }
            has_room = familiar or source in self._records or len(self._records) < MOST_STRANGERS
            key = source if has_room else _EVERYONE_ELSE
            guessing, _ = self._records.get(key, (Lockout(), now))
            if guessing.is_paused(now):
                return Attempt.PAUSED
            if is_right():
                self._note_mistakes("")
                return Attempt.RIGHT
            guessing.missed(now)
            self._records[key] = guessing, now
            self._unnoted += 1
            if now - self._noted_at >= _BETWEEN_NOTES_SECONDS:
                self._noted_at = now
                self._note_mistakes(f", the last from {source}")
            return Attempt.WRONG

    def _note_mistakes(self, detail: str) -> None:
        if self._unnoted:
            self._note(f"wrong {self._guessed}: {self._unnoted}{detail}")
            self._unnoted = 0
