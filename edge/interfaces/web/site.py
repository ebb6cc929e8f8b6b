"""What every request shares."""

import logging
import math
from dataclasses import replace
from typing import cast

from flask import abort, current_app, g, has_request_context, request
from werkzeug.local import LocalProxy

from edge.interfaces.client.connection import Client
from edge.interfaces.web.sessions import Session, Sessions
from edge.interfaces.web.throttle import Throttle
from edge.service.messages.door import GetStatus, Status
from edge.service.messages.history import Note
from edge.system.errors import FacelatchError
from edge.system.places import Places
from edge.system.settings.config import Config
from edge.system.settings.web import WebSettings

log = logging.getLogger(__name__)


class Site:
    def __init__(self, places: Places, config: Config, settings: WebSettings) -> None:
        self.places = places
        self.config = config
        self.settings = settings
        self._door = Client(places, through="page", only_running=True)
        self.sessions = Sessions()
        self.throttle = Throttle(self.note)

    @property
    def door(self) -> Client:
        """A form says when it was sent, so that the door can refuse one that has been held up."""
        if not (has_request_context() and request.method == "POST" and "issued" in request.form):
            return self._door
        issued = request.form.get("issued", math.nan, float)
        return replace(self._door, issued=issued) if math.isfinite(issued) else abort(400)

    @property
    def time_zone(self) -> str | None:
        """Asked once for each request, because a restore can bring one."""
        if "time_zone" not in g:
            named = self.config.site.time_zone
            g.time_zone = named or self._door.ask(GetStatus(), Status).time_zone
        return cast(str | None, g.time_zone)

    def note(self, what: str) -> None:
        """For the journal. It must hold no name, which forgetting could not erase."""
        try:
            self._door.ask(Note(what))
        except FacelatchError as error:
            log.warning("not in the journal: %s: %s", what, error)


site = cast(Site, LocalProxy(lambda: current_app.extensions["site"]))
session = cast(Session, LocalProxy(lambda: g.session))
"""Of the request in hand, behind the guard."""
