"""The office's line to the running door. Everything is done on the loop's own thread."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from msgspec.structs import replace

from edge.access.rules import Rules
from edge.commands.link import Link
from edge.commands.messages import Status
from edge.control.loop import ControlLoop
from edge.door.alarms import Trouble
from edge.errors import FacelatchError
from edge.events import Event

Result = TypeVar("Result")


class LiveLink(Link):
    def __init__(self, loop: ControlLoop, show: Callable[[Event], None]) -> None:
        self._loop = loop
        self._show = show

    def adopt(self, rules: Rules) -> None:
        self._call(lambda: self._loop.door.adopt(rules, self._loop.clock()))

    def reload(self) -> None:
        self._loop.inbox.put(self._loop.supervisor.reload)

    def alarm(self, trouble: Trouble, cause: str | None) -> None:
        if cause != self._loop.door.alarms.active.get(trouble):
            self._loop.inbox.put(lambda: self._loop.door.alarms.set(trouble, cause))

    def announce(self, event: Event) -> None:
        self._loop.inbox.put(lambda: self._show(event))

    def complete(self, status: Status) -> Status:
        loop, door = self._loop, self._loop.door
        return self._call(
            lambda: replace(
                status,
                running=True,
                released=loop.panel.relay.is_on,
                door_open=door.leaf.is_open if door.leaf else None,
                watching=loop.watching,
                mode=door.mode,
                alarms=door.alarms.active | status.alarms,
            )
        )

    def unlock(self, by: str) -> None:
        if not self._call(lambda: self._loop.door.command(by, self._loop.clock())):
            raise FacelatchError("the door is in lockdown. End that first: facelatch mode normal.")

    def _call(self, work: Callable[[], Result]) -> Result:
        done: Future[Result] = Future()
        self._loop.inbox.put(lambda: done.set_result(work()))
        return done.result()
