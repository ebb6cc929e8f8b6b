"""The API on the page's server. It admits by bearer token, and no cookie counts there."""

import time
from dataclasses import replace

from flask import abort, g, request

from edge.domain.errors import NotSignedInError
from edge.domain.tokens import proof_of
from edge.interfaces.api.handlers import DESCRIPTION, Host, blueprint
from edge.interfaces.web.listener import VOUCH
from edge.interfaces.web.site import me, site
from edge.interfaces.web.throttle import Attempt
from edge.interfaces.web.uploads import SPOOL
from edge.system.private import scratch_file

api_routes = blueprint(
    Host(door=lambda: site.door, caller=me, spool=lambda: scratch_file(site.places.state, SPOOL))
)


def is_for_api() -> bool:
    return request.path.startswith("/api/")


def admit_bearer() -> None:
    """A good token is never paused, even from the address of a program that sends wrong ones."""
    if request.endpoint == DESCRIPTION:
        return
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        raise NotSignedInError
    site.speak_for(proof_of(token.strip()), through="api")
    # From now: if the door stalls while it checks the token, an unlock must count as late.
    g.door = replace(site.door, issued=time.monotonic())
    try:
        me()
    except NotSignedInError:
        source = request.remote_addr or ""
        if site.token_throttle.attempt(source, lambda: False, time.monotonic()) is Attempt.PAUSED:
            abort(429, "too many wrong tokens from this address. A good one still works.")
        raise
    request.environ[VOUCH]()
