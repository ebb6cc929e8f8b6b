"""The service's link to the running door. Everything is done on the loop's own thread."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from msgspec.structs import replace

from edge.control.loop import ControlLoop
from edge.domain.credentials import Factor
from edge.domain.door.alarms import Trouble
from edge.domain.errors import LockdownError, UntimelyError
from edge.domain.events import Event
from edge.domain.live_view import Capture, FaceInView, View
from edge.domain.rules import Rules
from edge.service.card_wait import CardWait
from edge.service.link import Link
from edge.service.messages.door import Status
from edge.service.messages.history import News
from edge.system.errors import FacelatchError
from edge.vision.messages import CancelCapture, Show, StartCapture

Result = TypeVar("Result")

_SHOW_SECONDS = 1.0


class LiveLink(Link):
    def __init__(
        self, loop: ControlLoop, show: Callable[[Event], None], *, has_door: bool = True
    ) -> None:
        self._has_door = has_door
        self._loop = loop
        self._show = show
        self._alarms: dict[Trouble, str | None] = {}

    def adopt(self, rules: Rules) -> None:
        self._call(lambda: self._loop.door.adopt(rules, self._loop.clock()))

    def catch_up(self) -> None:
        self._call(lambda: None)

    def reload(self) -> None:
        self._loop.inbox.put(self._loop.supervisor.reload)

    def alarm(self, trouble: Trouble, cause: str | None) -> None:
        if cause != self._alarms.get(trouble):
            self._alarms[trouble] = cause
            self._loop.inbox.put(lambda: self._loop.door.alarms.set(trouble, cause))

    def alarms(self) -> dict[str, str]:
        return self._call(self._loop.door.alarms.active.copy)

    def card_wait(self) -> CardWait:
        return self._loop.card_wait

    def announce(self, event: Event) -> None:
        self._loop.inbox.put(lambda: self._show(event))
        self._loop.feed.post_event(event)

    def complete(self, status: Status) -> Status:
        loop, door = self._loop, self._loop.door
        return self._call(
            lambda: replace(
                status,
                running=True,
                has_door=self._has_door,
                released=door.latch.released if door.bolt else bool(loop.panel.relay_is_on),
                bolt=door.bolt,
                door_open=door.position.is_open if door.position else None,
                watching=loop.watching,
                mode=door.mode,
                alarms=door.alarms.active | status.alarms,
            )
        )

    def unlock(self, by: str, deadline: float) -> None:
        if not self._has_door:
            raise FacelatchError("this hub has no door of its own. Name one of the site's.")

        def release() -> FacelatchError | None:
            now = self._loop.clock()
            if now.steady > deadline:
                return UntimelyError()
            return None if self._loop.door.command(by, now) else LockdownError()

        if refusal := self._call(release):
            raise refusal

    def relock(self) -> None:
        self._call(lambda: self._loop.door.latch.secure(self._loop.clock().steady))

    def ring(self, deadline: float) -> None:
        def ring_in_time() -> bool:
            if is_in_time := (now := self._loop.clock().steady) <= deadline:
                self._loop.door.ring(now)
            return is_in_time

        if not self._call(ring_in_time):
            raise UntimelyError

    def events(self, after: int | None, offset: float) -> News:
        return self._loop.feed.events(after, offset)

    def view(self, after: float) -> View | None:
        loop = self._loop
        loop.inbox.put(lambda: loop.supervisor.send(Show(loop.clock().steady + _SHOW_SECONDS)))
        view = loop.feed.view(after)
        return view and replace(view, faces=tuple(map(self._by_the_rules, view.faces)))

    def start_capture(self) -> None:
        if not self._loop.watching:
            raise FacelatchError("the door's camera is not working. Use photos, or see the alarms.")
        self._loop.feed.post_capture(Capture("get ready", 0))
        self._call(lambda: self._loop.supervisor.send(StartCapture()))

    def cancel_capture(self) -> None:
        self._call(lambda: self._loop.supervisor.send(CancelCapture()))
        self._loop.feed.post_capture(None)

    def capture(self) -> Capture | None:
        return self._loop.feed.take_capture()

    def _by_the_rules(self, face: FaceInView) -> FaceInView:
        """The vision process names a face's id."""
        rules, local = self._loop.door.rules, self._loop.clock().local
        if face.person is None:
            return face
        if (person := rules.people.holder(face.person)) is None:
            return replace(face, person=None)
        return replace(
            face, person=person.name, refusal=rules.refusal(person.id, Factor.FACE, local)
        )

    def _call(self, work: Callable[[], Result]) -> Result:
        done: Future[Result] = Future()
        self._loop.inbox.put(lambda: done.set_result(work()))
        return done.result()
