"""The address for an uptime checker. It needs no sign-in, and says only well or unwell."""

import math
import threading
import time

from flask import Blueprint, abort, current_app
from werkzeug import Response

from edge.domain.door.alarms import Trouble
from edge.interfaces.web.site import site
from edge.service.messages.door import GetStatus, Status
from edge.system.errors import FacelatchError

routes = Blueprint("uptime", __name__)

FRESH_SECONDS = 5.0
_PATIENCE_SECONDS = 2.0
FAULTS = {
    *(Trouble.READER, Trouble.SETTINGS, Trouble.PINS, Trouble.CAMERA, Trouble.BUNDLE),
    *(Trouble.CLOCK, Trouble.RULES, Trouble.JOURNAL, Trouble.ERASURE, Trouble.EXIT_STUCK),
    *(Trouble.MQTT, Trouble.SITE, Trouble.ROSTER, Trouble.NOTIFICATIONS, Trouble.KEY),
}
"""The other alarms would tell a stranger that the door stands open, or that tampering was seen."""


class _Verdict:
    """However often it is asked for, the door is asked at most once in `FRESH_SECONDS`."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._is_well = False
        self._until = -math.inf

    def is_well(self) -> bool:
        if not self._lock.acquire(timeout=_PATIENCE_SECONDS):
            return False  # the door has yet to answer an earlier request
        try:
            if time.monotonic() >= self._until:
                self._is_well = _door_is_well()
                self._until = time.monotonic() + FRESH_SECONDS
            return self._is_well
        finally:
            self._lock.release()


routes.record_once(lambda setup: setup.app.extensions.update(uptime=_Verdict()))


@routes.get("/healthz")
def health() -> Response:
    if not site.settings.health:
        abort(404)
    is_well = current_app.extensions["uptime"].is_well()
    return Response("well\n" if is_well else "unwell\n", 200 if is_well else 503)


def _door_is_well() -> bool:
    try:
        status = site.own_door.ask(GetStatus(), Status)
    except (FacelatchError, OSError):
        return False
    return status.running and FAULTS.isdisjoint(status.alarms)
