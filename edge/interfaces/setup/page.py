"""The owner's page: its password, and who can reach it."""

from edge.domain.accounts import Secret
from edge.interfaces.client.connection import Client
from edge.interfaces.client.passwords import SHORTEST, new_password
from edge.interfaces.setup.asking import ask_unseen, say, yes
from edge.interfaces.setup.job import Job
from edge.interfaces.web.hosts import page_urls
from edge.interfaces.web.tls import fingerprint, keep_certificate
from edge.service.messages.accounts import AccountListing, ResetOwnerPassword
from edge.store.owner_password import read_owner_password
from edge.system.errors import FacelatchError
from edge.system.places import Places
from edge.system.settings.web import WebSettings


def choose_page(job: Job) -> None:
    say("The owner's page shows the door, and adds and manages people, in a browser.")
    is_new_door = not job.draft.original.has_lock
    if yes("Switch the page on?", is_new_door or bool(job.draft.config.web)):
        switch_page_on(job)
    else:
        job.draft.remove("web")


def switch_page_on(job: Job) -> None:
    if not read_owner_password(job.places.state) or yes("Set a new password?", default=False):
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


def ask_password() -> Secret:
    while True:
        typed = ask_unseen(f"A password for the page, of {SHORTEST} characters or more")
        try:
            return new_password(typed, ask_unseen("The same again"))
        except FacelatchError as error:
            say(f"  {error}")


def save_password(places: Places, password: Secret) -> None:
    owner = Client(places, through="setup").ask(ResetOwnerPassword(password), AccountListing)
    say(f"The password is set for {owner.name}, who is signed out of every browser.")


def _show_address(places: Places, settings: WebSettings) -> None:
    say(f"The page is at {' or '.join(page_urls(settings))}")
    if settings.uses_tls:
        keep_certificate(places, settings, clock_known=False)
        if not settings.certificate:
            say("A browser will warn that it does not know the certificate. Go on only if it shows")
        say(f"SHA-256 fingerprint {fingerprint(places, settings)}")
