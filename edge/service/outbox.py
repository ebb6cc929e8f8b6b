"""The recipients of notifications that are in force, and how each one's deliveries are going."""

import threading
import time
from collections.abc import Iterable

from edge.domain.notifications import Recipient
from edge.service.sender import Sender

FIRST_RETRY_SECONDS = 5.0
LONGEST_RETRY_SECONDS = 300.0
FAILURES_FOR_ALARM = 3


class Route:
    """One recipient. Its own thread makes the deliveries, and waits on `wake`."""

    def __init__(self, recipient: Recipient) -> None:
        self.recipient = recipient
        self.wake = threading.Event()
        self.is_removed = False
        self.delivered = self.failed = 0
        self.failure: str | None = None
        self.is_alarming = False
        self.retry_at = 0.0
        self._failures_in_a_row = 0

    def note_delivery(self) -> None:
        self.delivered += 1
        self.settle()

    def note_failure(self, cause: str, *, may_alarm: bool = True) -> None:
        delay = FIRST_RETRY_SECONDS * 2 ** min(self._failures_in_a_row, 20)
        self.retry_at = time.monotonic() + min(delay, LONGEST_RETRY_SECONDS)
        self.failed += 1
        self._failures_in_a_row += 1
        self.failure = cause
        self.is_alarming |= may_alarm and self._failures_in_a_row >= FAILURES_FOR_ALARM

    def settle(self) -> None:
        """Nothing is waiting to be tried again."""
        self.failure, self.is_alarming = None, False
        self.retry_at, self._failures_in_a_row = 0.0, 0

    def retry_now(self) -> None:
        self.retry_at = 0.0
        self.wake.set()


class Outbox:
    def __init__(self) -> None:
        self.sender = Sender()
        self.editing = threading.Lock()
        """Held from reading the recipients' file until the change is adopted."""
        self.edited = threading.Event()
        self.routes: dict[str, Route] = {}
        """Replaced whole, so that any thread can go through it."""
        self.unreadable: str | None = None

    @property
    def trouble(self) -> str | None:
        failing = (route for route in self.routes.values() if route.is_alarming)
        causes = [f"{route.recipient.label}: {route.failure}" for route in failing]
        return self.unreadable or " ".join(causes) or None

    def adopt(self, recipients: Iterable[Recipient]) -> None:
        old, routes = self.routes, {}
        for recipient in recipients:
            route = routes[recipient.id] = old.get(recipient.id) or Route(recipient)
            if route.recipient != recipient:
                route.recipient = recipient
                route.retry_now()
        self.routes, self.unreadable = routes, None
        for gone in old.keys() - routes.keys():
            old[gone].is_removed = True
            old[gone].wake.set()

    def wake(self) -> None:
        """The journal has grown."""
        for route in self.routes.values():
            route.wake.set()
