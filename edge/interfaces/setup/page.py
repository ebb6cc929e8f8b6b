"""The owner's page: its password, and who can reach it."""

from contextlib import suppress

from edge.interfaces.client.connection import Client
from edge.interfaces.setup.asking import ask_unseen, say, yes
from edge.interfaces.setup.job import Job
from edge.interfaces.web.hosts import page_urls
from edge.interfaces.web.password import (
    SHORTEST,
    Password,
    new_password,
    read_password,
    write_password,
)
from edge.interfaces.web.tls import fingerprint, keep_certificate
from edge.service.messages.history import Note
from edge.store.ownership import as_owner_of
from edge.system.errors import FacelatchError
from edge.system.places import Places
from edge.system.settings.web import WebSettings


def choose_page(job: Job) -> None:
    say("The owner's page shows the door, and adds and manages people, in a browser.")
    is_new_door = job.draft.original.relay.pin is None
    if yes("Switch the page on?", is_new_door or bool(job.draft.config.web)):
        switch_page_on(job)
    else:
        job.draft.remove("web")


def switch_page_on(job: Job) -> None:
    if not read_password(job.places.state) or yes("Set a new password?", default=False):
        password = ask_password()
        job.afterwards.append(lambda: save_password(job.places, password))
    present = job.draft.config.web or WebSettings()
    address, port = present.endpoint
    say("On the home network, a phone can reach it, over HTTPS. Otherwise only this device can.")
    is_open = yes("Open the page to the home network?", not address.is_loopback)
    if is_open == address.is_loopback:
        listen = f"{'0.0.0.0' if is_open else '127.0.0.1'}:{port}"
        job.draft.set("web", {"tls": None, "listen": listen})
    else:
        job.draft.set("web", {"listen": present.listen})
    settings = job.draft.config.web or present
    job.afterwards.append(lambda: _show_address(job.places, settings))


def ask_password() -> Password:
    while True:
        typed = ask_unseen(f"A password for the page, of {SHORTEST} characters or more")
        try:
            return new_password(typed, ask_unseen("The same again"))
        except FacelatchError as error:
            say(f"  {error}")


def save_password(places: Places, password: Password) -> None:
    with as_owner_of(places.state):
        write_password(places.state, password)
    with suppress(FacelatchError):  # a door that is just starting cannot be told
        Client(places, through="setup").ask(Note("the page's password was set"))
    say("The password is set, and every browser is signed out.")


def _show_address(places: Places, settings: WebSettings) -> None:
    say(f"The page is at {' or '.join(page_urls(settings))}")
    if settings.uses_tls:
        keep_certificate(places, settings, clock_known=False)
        if not settings.certificate:
            say("A browser will warn that it does not know the certificate. Go on only if it shows")
        say(f"SHA-256 fingerprint {fingerprint(places, settings)}")
