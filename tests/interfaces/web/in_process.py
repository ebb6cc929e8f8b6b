"""The service, its control socket and the page, all in the test's own process. No pin is driven."""

import time
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from edge.control.server import serving
from edge.domain.accounts import Account, Proof
from edge.domain.roles import Role
from edge.interfaces.client.connection import Client
from edge.interfaces.web.app import build_app
from edge.interfaces.web.listener import ARRIVED_AT, VOUCH
from edge.interfaces.web.site import Site
from edge.service import dispatch
from edge.service.context import Context
from edge.service.messages.accounts import AddAdministrator, AddToken, GetLogin, IssuedToken
from edge.system.places import Places
from edge.system.settings.web import WebSettings
from tests.interfaces.web.owner import password_hash, set_password

SETTINGS = "[site]\ntime_zone = 'UTC'\n[lock]\ncontinuous_duty = true\n"


class InProcessDoor:
    def __init__(self, state):
        (state / "door.toml").write_text(SETTINGS)
        set_password(state)
        places = Places.of(state)
        self.state = state
        self.context = Context(places, places.read_config())
        self.owner = Client(places, only_running=True)
        self.site = Site(places, self.context.config, WebSettings())
        self.app = build_app(self.site)
        self.app.testing = True

    def add_administrator(self, name, role):
        self.owner.ask(AddAdministrator(name, Role(role), password_hash()))

    def add_token(self, name, role, may_unlock=False):
        return self.owner.ask(AddToken(name, Role(role), may_unlock), IssuedToken).token

    def client_of(self, name):
        """The service, as that administrator's session reaches it."""
        account = self.owner.ask(GetLogin(name), Account)
        return replace(self.owner, through="page", proof=Proof(account.id, account.secret.digest))

    def stranger(self):
        browser = self.app.test_client()
        browser.environ_base |= {ARRIVED_AT: "127.0.0.1", VOUCH: lambda: None}
        return browser

    def browser_of(self, name):
        """Signed in, without the time that a password takes."""
        account, browser = self.owner.ask(GetLogin(name), Account), self.stranger()
        session = self.site.sessions.begin(account.id, account.secret, time.monotonic())
        browser.set_cookie("facelatch-session", session.cookie)
        browser.form_token = session.form_token
        return browser

    def program_with(self, token):
        program = self.stranger()
        program.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"
        return program


@contextmanager
def in_process(state):
    door = InProcessDoor(state)
    with serving(door.context.places.socket, partial(dispatch.answer, door.context)):
        yield door
    door.context.writer.flush()
