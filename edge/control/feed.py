"""Recent events and the live view, for clients to wait on. Bounded, so none can stall the loop."""

import threading
import time
from collections import deque

from edge.domain.events import Event
from edge.domain.live_view import Capture, View
from edge.service.messages.history import Happening, News

_EVENTS_KEPT = 500
_EVENT_WAIT_SECONDS = 5.0
_VIEW_SECONDS = 1.5
_CAPTURE_SECONDS = 60.0


class Feed:
    def __init__(self) -> None:
        self._posted = threading.Condition()
        self._events: deque[tuple[float, Event]] = deque(maxlen=_EVENTS_KEPT)
        self._count = 0
        self._view: View | None = None
        self._capture: tuple[float, Capture | None] = (0, None)

    def post_event(self, event: Event) -> None:
        with self._posted:
            self._events.append((time.monotonic(), event))
            self._count += 1
            self._posted.notify_all()

    def post_view(self, view: View) -> None:
        with self._posted:
            self._view = view
            self._posted.notify_all()

    def post_capture(self, capture: Capture | None) -> None:
        self._capture = time.monotonic(), capture

    def events(self, after: int | None, offset: float) -> News:
        with self._posted:
            if after is None:
                return News(self._count, [])
            self._posted.wait_for(lambda: self._count != after, _EVENT_WAIT_SECONDS)
            missed = self._count - after
            news = list(self._events)[-missed:] if missed > 0 else []
            return News(self._count, [Happening(at + offset, event, at) for at, event in news])

    def view(self, after: float) -> View | None:
        """Never an old one, which would pass for live."""
        oldest = max(after, time.monotonic() - _VIEW_SECONDS)
        with self._posted:
            return self._posted.wait_for(
                lambda: self._view if self._view and self._view.time > oldest else None,
                _VIEW_SECONDS,
            )

    def take_capture(self) -> Capture | None:
        posted, capture = self._capture
        is_old = time.monotonic() - posted > _CAPTURE_SECONDS
        if capture and (capture.done or is_old):
            self.post_capture(None)
        return None if is_old else capture
