"""An owner's wait for the next card at the reader. That card is kept from the door."""

import math
import threading
import time
from concurrent.futures import Future

from edge.domain.credentials import Card
from edge.system.errors import FacelatchError

_STILL_HELD_SECONDS = 3.0  # some readers repeat a card for as long as it is there


class CardWait:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._wanted: Future[Card] | None = None
        self._began = 0.0
        self._unreadable: str | None = None
        self._taken: Card | None = None
        self._taken_at = -math.inf

    def next_card(self, seconds: float) -> Card:
        wanted: Future[Card] = Future()
        with self._lock:
            if self._wanted:
                raise FacelatchError("the reader is waiting for another card. Try again shortly.")
            self._wanted, self._began, self._unreadable = wanted, time.monotonic(), None
        try:
            return wanted.result(seconds)
        except TimeoutError:
            with self._lock:
                if self._wanted is wanted:
                    self._give_up(self._why_none())
            return wanted.result()

    def cancel(self) -> None:
        with self._lock:
            self._give_up("the wait for a card was cancelled.")

    def takes(self, card: Card, shown_at: float) -> bool:
        """Whether the card is the owner's to have, and not the door's."""
        with self._lock:
            if card == self._taken and shown_at - self._taken_at < _STILL_HELD_SECONDS:
                self._taken_at = max(shown_at, self._taken_at)
                return True
            if self._wanted is None or shown_at < self._began:
                return False
            self._taken, self._taken_at = card, shown_at
            self._wanted.set_result(card)
            self._wanted = None
            return True

    def missed(self, what: str) -> None:
        self._unreadable = what

    def _why_none(self) -> str:
        if self._unreadable:
            return f"the reader sent {self._unreadable}. Check its format and its wires."
        return "no card was shown in time. Try again, and hold it to the reader."

    def _give_up(self, cause: str) -> None:
        if self._wanted:
            self._wanted.set_exception(FacelatchError(cause))
            self._wanted = None
