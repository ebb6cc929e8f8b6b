"""The loop that keeps the relay's deadline. While the relay is on, it waits on nothing else."""

import math
import queue
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from edge.bundle.archive import Manifest
from edge.control import events
from edge.control.child import Child
from edge.control.door import Door
from edge.control.notify import Notifier
from edge.control.relay import Relay
from edge.control.supervisor import Supervisor
from edge.errors import FacelatchError
from edge.vision.messages import Ended, Failed, Loaded, Ready, Report, Seen

_TICK_SECONDS = 0.1


class Stop:
    """A request to lock and exit."""


Message = tuple[Child, Report] | Stop


@dataclass
class ControlLoop:
    door: Door
    relay: Relay
    supervisor: Supervisor
    notifier: Notifier
    inbox: queue.SimpleQueue[Message]
    emit: Callable[[events.Event, bool | None], None]
    accept: Callable[[Manifest], events.Ready]
    """Raises `FacelatchError` unless the door may run on what a vision process has loaded."""
    attempts: float = math.inf
    """How many failures of the vision process end the daemon."""
    clock: Callable[[], float] = time.monotonic

    _accepted: events.Ready | None = field(default=None, init=False)
    _has_been_ready: bool = field(default=False, init=False)
    _ending: bool = field(default=False, init=False)
    _failures: int = field(default=0, init=False)

    def run(self) -> None:
        """Until stopped, or a video file has ended. A failure before the first `ready` raises."""
        try:
            while not (self._ending and self.door.locks_at is None):
                self.keep_time()
                try:
                    self.handle(self.inbox.get(timeout=self._time_to_spare()))
                except queue.Empty:
                    continue
        finally:
            self._act(self.door.shut())
            self.supervisor.stop()

    def keep_time(self) -> None:
        now = self.clock()
        self._act(self.door.tick(now))
        self.notifier.feed_watchdog(now)
        failure = self.supervisor.check_silence(now)
        if failure is None and self.door.locks_at is None:  # starting a process waits on the disk
            failure = self.supervisor.start_if_due(now)
        if failure is not None:
            self._fail(failure.cause)

    def handle(self, message: Message) -> None:
        if isinstance(message, Stop):
            self._act(self.door.shut())
            self._end()
            return
        child, report = message
        now = self.clock()
        if not self.supervisor.hear(child, report, now):
            return
        match report:
            case Loaded(manifest):
                self._consider(child, manifest)
            case Ready() if self._accepted:
                self._has_been_ready = True
                self.door.vision_started(now)
                self.notifier.ready(now)
                self.emit(self._accepted, None)
            case Seen(verdict) if self._accepted:
                self._act(self.door.judge(verdict, now))
            case Ended():
                self._end()
            case Failed(cause):
                self._fail(cause)

    def _time_to_spare(self) -> float:
        if self.door.locks_at is None:
            return _TICK_SECONDS
        return max(0, min(_TICK_SECONDS, self.door.locks_at - self.clock()))

    def _act(self, action: events.Action | None) -> None:
        if isinstance(action, events.Unlock):
            self.relay.on()
        elif isinstance(action, events.Lock):
            self.relay.off()
        if action is not None:
            self.emit(action, self.relay.is_on)

    def _consider(self, child: Child, manifest: Manifest) -> None:
        try:
            self._accepted = self.accept(manifest)
        except FacelatchError as error:
            self._fail(str(error))
        else:
            child.proceed()

    def _fail(self, cause: str) -> None:
        self._failures += 1
        if not self._has_been_ready or self._failures >= self.attempts:
            raise FacelatchError(cause)
        now = self.clock()
        self._accepted = None
        self.door.vision_lost(now)
        self.supervisor.restart_later(now)
        self.emit(events.Fault(cause), None)

    def _end(self) -> None:
        self._ending = True
        self.supervisor.stop()
