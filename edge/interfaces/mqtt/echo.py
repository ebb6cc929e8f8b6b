"""How far behind the line to the broker may be.

A command bears no time. So the door keeps sending itself a token through the broker: whatever
arrives behind a token has passed the broker since that token was sent.
"""

import math
import secrets

INTERVAL_SECONDS = 0.5
LATE_SECONDS = 2.0
SETTLE_SECONDS = 0.8
SILENT_SECONDS = 10.0
_TWIN_SECONDS = 3.0

# Shared by all of this process's connections: a broker that wakes may pass on an old one's token.
_SIGNATURE = secrets.token_hex(4).encode()


class Echo:
    """One token is out at a time. All times are monotonic."""

    def __init__(self, now: float) -> None:
        self._token: bytes | None = None
        self._sent = self._proven = -math.inf
        self._opened = now
        self._prompt_since = math.inf
        self._twin_heard = -math.inf

    def next_token(self, now: float, *, hurry: bool) -> bytes | None:
        if self._token or not (hurry or now - self._sent >= INTERVAL_SECONDS):
            return None
        self._token, self._sent = _SIGNATURE + secrets.token_hex(4).encode(), now
        return self._token

    def hear(self, token: bytes, now: float) -> bool:
        """Whether it is the token that was out."""
        if not token.startswith(_SIGNATURE):
            self._twin_heard = now
        if token != self._token:
            return False
        if now - self._proven > LATE_SECONDS:
            self._prompt_since = now
        self._token, self._proven = None, self._sent
        return True

    def is_current(self, now: float) -> bool:
        """After a stall it must settle first: a broker that wakes has others' backlogs to read."""
        settled = self._proven - self._prompt_since >= SETTLE_SECONDS
        return settled and now - self._proven <= LATE_SECONDS

    def is_silent(self, now: float) -> bool:
        return now - max(self._proven, self._opened) > SILENT_SECONDS

    def has_twin(self, now: float) -> bool:
        """Another door is using the same topics."""
        return now - self._twin_heard < _TWIN_SECONDS
