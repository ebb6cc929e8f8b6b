"""Refusing a request that widens access if it arrives late, twice or out of order.

A request can wait in a browser, a socket or a stalled process long after its sender has left.
One that only narrows access is always carried out.
"""

import math
import threading
import time

from edge.domain.errors import UntimelyError
from edge.domain.rules import Mode
from edge.service.messages.base import CHANGE_SECONDS, RELEASE_SECONDS, Request
from edge.service.messages.door import SetMode

_DRIFT_SECONDS = 2.0  # a browser works out the time from a clock of its own


class Freshness:
    """`issued` is when the owner asked, on the monotonic clock, which all processes share."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._admitted: set[tuple[float, Request]] = set()
        self._secured_at = -math.inf

    def admit(self, request: Request, issued: float, seconds: float) -> None:
        now = time.monotonic()
        if not -_DRIFT_SECONDS <= now - issued <= seconds:
            raise UntimelyError
        with self._lock:
            if (issued, request) in self._admitted:
                raise UntimelyError("a second time")
            recent = {each for each in self._admitted if now - each[0] <= CHANGE_SECONDS}
            self._admitted = recent | {(issued, request)}

    def admit_mode(self, request: SetMode, issued: float, *, in_lockdown: bool) -> None:
        """Call it as the mode changes: whether `normal` widens access depends on the last one."""
        if request.mode is Mode.HOLD_OPEN or (request.mode is Mode.NORMAL and in_lockdown):
            self.admit(request, issued, RELEASE_SECONDS)
            self.admit_order(issued, secures=False)
        if request.mode is not Mode.HOLD_OPEN:
            self.admit_order(issued, secures=True)

    def admit_order(self, issued: float, *, secures: bool) -> None:
        """Refuses to undo a lockdown that was ordered later."""
        if secures:
            self._secured_at = max(self._secured_at, min(issued, time.monotonic()))
        elif issued < self._secured_at:
            raise UntimelyError("after a newer one")
