"""Lockout: a reader pauses after wrong PINs or unknown cards, for longer each time."""

import math

FREE_MISTAKES = 4
FIRST_PAUSE = 30.0
LONGEST_PAUSE = 900.0
_FORGIVEN_EVERY = 1800.0  # longer than the longest pause, so steady guessing is never forgiven
_MOST_COUNTED = 10


class Lockout:
    """A right answer forgives nothing, or each arrival would give a guesser new turns."""

    def __init__(self) -> None:
        self._mistakes = 0
        self._last = self._paused_until = -math.inf

    def is_paused(self, now: float) -> bool:
        return now < self._paused_until

    def missed(self, now: float) -> None:
        if self._mistakes:
            self._mistakes = max(0, self._mistakes - int((now - self._last) / _FORGIVEN_EVERY))
        self._mistakes, self._last = min(self._mistakes + 1, _MOST_COUNTED), now
        if self._mistakes > FREE_MISTAKES:
            pause = FIRST_PAUSE * 2 ** (self._mistakes - FREE_MISTAKES - 1)
            self._paused_until = now + min(pause, LONGEST_PAUSE)
