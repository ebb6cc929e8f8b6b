"""The loop that keeps the relay's deadline. It never waits on a disk, a pipe or a process."""

import math
import queue
from collections.abc import Callable
from dataclasses import dataclass, field

from edge.control.child import Child
from edge.control.feed import Feed
from edge.control.notify import Notifier
from edge.control.supervisor import Supervisor
from edge.domain import events
from edge.domain.bolt import BoltOrder
from edge.domain.credentials import Reading
from edge.domain.door.alarms import Trouble
from edge.domain.door.controller import Controller
from edge.domain.door.cues import KEY, Cues
from edge.domain.live_view import Capture, View
from edge.domain.rules import Rules
from edge.hardware.panel import Panel
from edge.hardware.reader import Reader
from edge.recognition.bundle.archive import Manifest
from edge.service.card_wait import CardWait
from edge.system.errors import FacelatchError
from edge.system.moment import Moment
from edge.system.settings.config import Config
from edge.vision import messages as vision

Message = tuple[Child, vision.Report] | Callable[[], object]
"""A report from the vision process, or something that another thread wants done on this one."""

Emit = Callable[[events.Event, bool | None, vision.Seen | None], None]
"""An event, whether the relay (if any) is on, and the report on the face that it concerns."""


@dataclass
class ControlLoop:
    config: Config
    rules: Rules
    panel: Panel
    supervisor: Supervisor
    notifier: Notifier
    inbox: queue.Queue[Message]
    """No `SimpleQueue`: in Python 3.11 its `get` waits for good if the timeout passes at the
    wrong moment, and the relay would stay on."""
    emit: Emit
    accept: Callable[[Manifest], events.Ready]
    """Raises `FacelatchError` unless the door may run on what a vision process has loaded."""
    clock: Callable[[], Moment]
    unattended: bool = False
    """Whether to carry on if the camera or the bundle fails before the first `ready`."""
    attempts: float = math.inf
    """How many failures of the vision process end the daemon."""
    count_use: Callable[[events.Unlock, float], None] = lambda grant, at: None
    """Has another thread save one of a person's limited uses, and then call `use_counted`."""
    order_bolt: Callable[[BoltOrder], None] | None = None
    """Tells a smart lock's driver what the latch says, at every turn. It must not wait."""

    _said: list[events.Event] = field(default_factory=list, init=False)
    _accepted: events.Ready | None = field(default=None, init=False)
    _ending: bool = field(default=False, init=False)
    _stopped: bool = field(default=False, init=False)
    _frozen: bool = field(default=False, init=False)
    """The camera was restarted for that, and has sent no new picture since."""
    _failures: int = field(default=0, init=False)

    def __post_init__(self) -> None:
        self.door = Controller(self.config, self.rules, self._said.append, self._look_again)
        self.watching = False
        self.feed = Feed()
        self.readers: list[Reader] = []
        self.card_wait = CardWait()
        self._cues = Cues(self.config.lamp.seconds if self.config.lamp else 0)

    def run(self) -> None:
        """Until stopped, or a video file has ended and its pulse with it."""
        try:
            self.notifier.ready(self.clock().steady)
            self.keep_time()
            while not (self._stopped or (self._ending and self.door.latch.next_deadline is None)):
                try:
                    self.handle(self.inbox.get(timeout=self._time_to_spare()))
                except queue.Empty:
                    self.keep_time()
        finally:
            self.door.latch.shut()
            self._drive(self.clock().steady)
            self.supervisor.stop()

    def stop(self) -> None:
        self._stopped = True

    def handle(self, message: Message) -> None:
        seen = None
        if callable(message):
            message()
        elif self.supervisor.hear(*message, self.clock().steady):
            seen = self._hear(*message)
        self.keep_time(seen)

    def keep_time(self, seen: vision.Seen | None = None) -> None:
        now = self.clock()
        for name, active in self.panel.switches.changes(now.steady):
            self.door.switch(name, active, now.steady)
        if failure := self.supervisor.check_silence(now.steady):
            self._fail(failure.cause)
        while self.door.uses_to_count:
            self.count_use(*self.door.uses_to_count.pop(0))
        self.door.tick(now)
        self._drive(now.steady, seen)
        if self.panel.relay_is_on in (None, self.door.latch.released):
            self.notifier.feed_watchdog(now.steady)
        if self.door.latch.next_deadline is None:  # starting a process can stall every thread
            self.supervisor.start_if_due(now.steady)

    def read(self, reading: Reading | None) -> None:
        """None is a key that ends no PIN."""
        if reading is None:
            self._cues.play(KEY, self.clock().steady)
        else:
            self.door.credential(reading, self.clock())

    def _hear(self, child: Child, report: vision.Report) -> vision.Seen | None:
        now = self.clock()
        match report:
            case vision.Seen(verdict) if self._accepted:
                self.door.face(verdict, now)
                return report
            case vision.Stirred():
                self._cues.stirred_in_the_dark(now.steady)
            case View():
                self.feed.post_view(report)
            case Capture():
                self.feed.post_capture(report)
            case _:
                self._hear_of_health(child, report)
        return None

    def _hear_of_health(self, child: Child, report: vision.Report) -> None:
        match report:
            case vision.Loaded(manifest):
                self._consider(child, manifest)
            case vision.Ready() if not self._frozen:
                self._start_watching()
            case vision.Picture(fault):
                if self._frozen:
                    self._frozen = False
                    self._start_watching()
                self._alarm(Trouble.CAMERA, fault)
            case vision.Frozen(cause):
                self._frozen = True
                self._fail(cause)
            case vision.Ended():
                self._ending = True
                self.supervisor.stop()
            case vision.Failed(cause, of_bundle):
                self._fail(cause, Trouble.BUNDLE if of_bundle else Trouble.CAMERA)

    def _drive(self, now: float, seen: vision.Seen | None = None) -> None:
        """The relay first, and only then any word of it."""
        door = self.door
        self.panel.release(door.latch.released)
        if self.order_bolt:
            self.order_bolt(door.latch.order(now))
        for event in self._said:
            self._cues.hear(event, now)
            self.feed.post_event(event)
            of_that_face = isinstance(event, events.Unlock | events.Deny) and event.box
            self.emit(event, self.panel.relay_is_on, seen if of_that_face else None)
            seen = None if of_that_face else seen
        self._said.clear()
        released, alarms = door.latch.released, door.alarms.active
        for reader in self.readers:
            reader.show(self._cues.signals(now, released=released, mode=door.mode, alarms=alarms))
        if self.panel.has_signals:
            self.panel.show(
                self._cues.levels(now, released=released, mode=door.mode, alarms=alarms)
            )

    def _time_to_spare(self) -> float:
        deadline = self.door.latch.next_deadline
        left = math.inf if deadline is None else deadline - self.clock().steady
        return max(0, min(self.panel.period, left))

    def _look_again(self, until: float) -> None:
        self.supervisor.send(vision.LookAgain(max(until, 0)))

    def _consider(self, child: Child, manifest: Manifest) -> None:
        try:
            self._accepted = self.accept(manifest)
        except FacelatchError as error:
            self._fail(str(error), Trouble.BUNDLE)
        else:
            self._alarm(Trouble.BUNDLE, None)
            child.send(vision.Proceed())

    def _start_watching(self) -> None:
        if self._accepted is None:
            return
        if not self.watching:  # a reload changes neither who has stayed nor the camera's state
            self.door.gate.lingering.vision_started(self.clock().steady)
            self._alarm(Trouble.CAMERA, None)
        self.watching = self.unattended = True
        self._said.append(self._accepted)

    def _fail(self, cause: str, trouble: Trouble = Trouble.CAMERA) -> None:
        self._failures += 1
        if not self.unattended or self._failures >= self.attempts:
            raise FacelatchError(cause)
        now = self.clock().steady
        self._accepted, self.watching = None, False
        self.feed.post_capture(None)
        self.door.gate.lingering.vision_lost(now)
        self.supervisor.restart_later(now)
        self._alarm(trouble, cause)

    def _alarm(self, trouble: Trouble, cause: str | None) -> None:
        if cause and cause != self.door.alarms.active.get(trouble):  # once, not at every attempt
            self._said.append(events.Fault(cause))
        self.door.alarms.set(trouble, cause)
