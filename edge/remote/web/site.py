"""What every request shares."""

import logging
from typing import cast

from flask import current_app, g
from werkzeug.local import LocalProxy

from edge.commands.client import Client
from edge.commands.messages import Note
from edge.config import Config
from edge.errors import FacelatchError
from edge.places import Places
from edge.remote.web.sessions import Session, Sessions
from edge.remote.web.settings import WebSettings
from edge.remote.web.throttle import Throttle

log = logging.getLogger(__name__)


class Site:
    def __init__(self, places: Places, config: Config, settings: WebSettings) -> None:
        self.places = places
        self.config = config
        self.settings = settings
        self.door = Client(places, through="page", only_running=True)
        self.sessions = Sessions()
        self.throttle = Throttle(self.note)

    def note(self, what: str) -> None:
        """For the journal. It must hold no name, which forgetting could not erase."""
        try:
            self.door.ask(Note(what))
        except FacelatchError as error:
            log.warning("not in the journal: %s: %s", what, error)


site = cast(Site, LocalProxy(lambda: current_app.extensions["site"]))
session = cast(Session, LocalProxy(lambda: g.session))
"""Of the request in hand, behind the guard."""
