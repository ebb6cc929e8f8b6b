"""Keeping one vision process alive. The clock is passed in, and nothing here waits."""

import math
from collections.abc import Callable

from edge.control.child import Child
from edge.vision.messages import Failed, Order, Ready, Reload, Report, Seen

START_SECONDS = 60.0
"""For loading the networks, and again for opening the camera."""
SILENCE_SECONDS = 5.0
FIRST_DELAY = 0.5
LONGEST_DELAY = 30.0
HEALTHY_SECONDS = 60.0
"""A process that has watched for this long resets the back-off."""


class Supervisor:
    def __init__(
        self, spawn: Callable[[], Child], must_wait: Callable[[], bool] = lambda: False
    ) -> None:
        self._must_wait = must_wait
        self._spawn = spawn
        self._child: Child | None = None
        self._heard_at = 0.0
        self._watching_since: float | None = None
        self._start_at = -math.inf
        self._delay = FIRST_DELAY

    def start_if_due(self, now: float) -> None:
        if self._child is None and now >= self._start_at and not self._must_wait():
            self._child, self._heard_at = self._spawn(), now

    def send(self, order: Order) -> None:
        if self._child is not None:
            self._child.send(order)

    def reload(self) -> None:
        """A process that failed for want of a bundle need not sit out its delay."""
        self.send(Reload())
        if self._child is None and self._start_at < math.inf:
            self._start_at = -math.inf

    def check_silence(self, now: float) -> Failed | None:
        patience = START_SECONDS if self._watching_since is None else SILENCE_SECONDS
        if self._child is not None and now - self._heard_at > patience:
            return Failed(f"the vision process has been silent for {patience:g} s")
        return None

    def hear(self, child: Child, report: Report, now: float) -> bool:
        """Whether the report counts. The last words of a replaced process do not."""
        if child is not self._child:
            return False
        self._heard_at = now
        if isinstance(report, Ready):
            self._watching_since = now
        return self._watching_since is not None or not isinstance(report, Seen)

    def restart_later(self, now: float) -> None:
        if self._watching_since is not None and now - self._watching_since >= HEALTHY_SECONDS:
            self._delay = FIRST_DELAY
        self.stop()
        self._start_at = now + self._delay
        self._delay = min(2 * self._delay, LONGEST_DELAY)

    def stop(self) -> None:
        if self._child is not None:
            self._child.kill()
        self._child = self._watching_since = None
        self._start_at = math.inf
