"""Claiming the door's pins one by one, so that a busy pin costs only its own part."""

from collections.abc import Callable
from typing import Generic, TypeVar

from edge.hardware.pins import PinError

Claimed = TypeVar("Claimed")


class Claim(Generic[Claimed]):
    """Tried at once, and again at each `retry` until it succeeds."""

    def __init__(self, acquire: Callable[[], Claimed]) -> None:
        self._acquire = acquire
        self.held: Claimed | None = None
        self.failure: str | None = "not yet claimed"
        self.retry()

    def retry(self) -> None:
        if self.failure:
            try:
                self.held, self.failure = self._acquire(), None
            except PinError as error:
                self.failure = str(error)
