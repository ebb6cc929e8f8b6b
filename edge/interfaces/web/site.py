"""What every request shares."""

import logging
from dataclasses import replace
from functools import partial
from typing import cast

from flask import current_app, g, has_request_context
from werkzeug.local import LocalProxy

from edge.domain.accounts import NOBODY, Proof
from edge.interfaces.client.connection import Client
from edge.interfaces.web.sessions import Session, Sessions
from edge.interfaces.web.throttle import Throttle
from edge.service.messages.accounts import AccountListing, WhoAmI
from edge.service.messages.base import Request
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
        self.own_door = Client(places, through="page", only_running=True)
        """With every right, for the page's own needs. Never for what a visitor asks."""
        self.sessions = Sessions()
        self.throttle = Throttle(partial(_note, self.own_door))
        self.token_throttle = Throttle(partial(_note, self.own_door), "tokens")

    @property
    def door(self) -> Client:
        """With the rights of whoever sent the request in hand."""
        if not has_request_context():
            return self.own_door
        return cast(Client, g.get("door") or replace(self.own_door, proof=NOBODY))

    def speak_for(self, proof: Proof, through: str = "page") -> None:
        g.door = replace(self.own_door, through=through, proof=proof)

    @property
    def time_zone(self) -> str | None:
        """Asked once for each request, because a restore can bring one."""
        if "time_zone" not in g:
            named = self.config.site.time_zone
            g.time_zone = named or self.own_door.ask(GetStatus(), Status).time_zone
        return cast(str | None, g.time_zone)

    def note(self, what: str) -> None:
        """For the journal. It must hold no name, which forgetting could not erase."""
        _note(self.door, what)


def _note(door: Client, what: str) -> None:
    try:
        door.ask(Note(what))
    except FacelatchError as error:
        log.warning("not in the journal: %s: %s", what, error)


site = cast(Site, LocalProxy(lambda: current_app.extensions["site"]))
session = cast(Session, LocalProxy(lambda: g.session))
"""Of the request in hand, behind the guard."""


def me() -> AccountListing:
    """Whoever sent the request in hand, as the door knows them now."""
    if "me" not in g:
        g.me = site.door.ask(WhoAmI(), AccountListing)
    return cast(AccountListing, g.me)


def may(request_name: str) -> bool:
    """For a template to hide what the door would refuse, as in `may('UnlockOnce')`."""
    needed = Request.kinds[request_name].least_role
    return needed is None or me().role.includes(needed)
