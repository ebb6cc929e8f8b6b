"""Listening to the door's events, whatever becomes of the broker."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from edge.interfaces.client.connection import Client
from edge.service.messages.history import GetEvents, Happening, News
from edge.system.errors import FacelatchError

FRESH_SECONDS = 5
MOST_WAITING = 100
_RETRY_SECONDS = 1


class Follower:
    def __init__(self) -> None:
        self._waiting: deque[Happening] = deque(maxlen=MOST_WAITING)

    @property
    def has_news(self) -> bool:
        return bool(self._waiting)

    def add(self, happenings: list[Happening]) -> None:
        self._waiting.extend(happenings)

    def take_fresh(self) -> list[Happening]:
        """Home Assistant would take an old event for a new one, and greet someone long gone."""
        taken = [self._waiting.popleft() for _ in range(len(self._waiting))]
        return [each for each in taken if time.monotonic() - each.steady <= FRESH_SECONDS]


@contextmanager
def following(door: Client) -> Iterator[Follower]:
    follower, stopped = Follower(), threading.Event()

    def follow(latest: int) -> None:
        while not stopped.is_set():
            try:
                news = door.ask(GetEvents(latest), News)
            except (FacelatchError, OSError):
                stopped.wait(_RETRY_SECONDS)
            else:
                follower.add(news.events)
                latest = news.latest

    threading.Thread(target=follow, args=(door.ask(GetEvents(), News).latest,), daemon=True).start()
    try:
        yield follower
    finally:
        stopped.set()
