"""Carrying out Home Assistant's commands, and refusing those that may be old."""

import math
import time
from collections.abc import Callable

from edge.domain.bolt import BoltState
from edge.domain.rules import Mode
from edge.interfaces.client.connection import Client
from edge.interfaces.mqtt.notes import Notes
from edge.service.messages.door import GetStatus, Relock, SetMode, Status, UnlockOnce
from edge.system.errors import FacelatchError

_UNLOCK = UnlockOnce()
_MODES = {mode: SetMode(mode, may_end_lockdown=False) for mode in Mode}
_REQUESTS: dict[tuple[str, bytes], UnlockOnce | SetMode] = {
    ("lock", b"UNLOCK"): _UNLOCK,
    ("lock", b"LOCK"): _MODES[Mode.NORMAL],
    **{("mode", mode.value.encode()): request for mode, request in _MODES.items()},
}
_RELEASES = (_UNLOCK, _MODES[Mode.HOLD_OPEN])
ENTITIES = ("lock", "mode")

_REPEAT_SECONDS = 1.0


class Commands:
    def __init__(self, door: Client, clock: Callable[[], float] = time.monotonic) -> None:
        self._door = door
        self._clock = clock
        self._last_asked: dict[UnlockOnce | SetMode, float] = {}
        self.ignore = Notes(door, "command", clock).ignore

    def obey(
        self, entity: str, payload: bytes, *, retained: bool, is_current: Callable[[], bool]
    ) -> None:
        request = _REQUESTS.get((entity, payload))
        if not payload:  # someone has deleted a retained command
            return
        if request is None:
            self.ignore("unknown")
        elif retained:
            self.ignore("retained")
        elif self._clock() - self._last_asked.get(request, -math.inf) < _REPEAT_SECONDS:
            self._last_asked[request] = self._clock()  # or a long burst would hold the door open
            self.ignore("repeated")
        else:
            self._carry_out(request, is_current)
            if (entity, payload) == ("lock", b"LOCK"):
                self._throw_bolt()

    def _throw_bolt(self) -> None:
        """A smart lock may have been opened by hand."""
        status = self._door.ask(GetStatus(), Status)
        if status.bolt not in (None, BoltState.LOCKED):
            self._door.ask(Relock())

    def _carry_out(self, request: UnlockOnce | SetMode, is_current: Callable[[], bool]) -> None:
        # Asked before the age is judged, because the door too may have kept the command waiting.
        try:
            mode = self._door.ask(GetStatus(), Status).mode
        except FacelatchError:
            if request not in _RELEASES:
                self._door.ask(request)  # it waits in the socket for a door that has stalled
            raise
        if request in _RELEASES:
            if not is_current():
                self.ignore("late")
                return
            self._last_asked[request] = self._clock()
        elif request == _MODES[mode]:
            return  # setting `normal` again would call off today's scheduled hold
        try:
            self._door.ask(request)
        except FacelatchError:
            if mode is not Mode.LOCKDOWN:
                self.ignore("the door refused")
            elif request != _UNLOCK:  # that refusal is in the journal already
                self.ignore("lockdown")
