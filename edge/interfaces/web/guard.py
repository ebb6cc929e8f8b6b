"""What stands before and after every route. A new route is closed unless it is named here."""

import time

from flask import abort, g, redirect, request, url_for
from werkzeug import Response

from edge.interfaces.web.cookies import is_same_secret, read_cookie
from edge.interfaces.web.hosts import is_own_host
from edge.interfaces.web.listener import ARRIVED_AT, VOUCH
from edge.interfaces.web.password import read_password
from edge.interfaces.web.replies import is_scripted
from edge.interfaces.web.site import site
from edge.interfaces.web.uploads import UPLOAD_LIMITS

_PUBLIC = ("owner.sign_in_form", "owner.sign_in", "stylesheet")
_READING = ("GET", "HEAD")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def admit() -> Response | None:
    """No body is read before its sender is known, but for the sign-in's small form."""
    host = request.headers.get("Host", "")
    if not is_own_host(host, request.environ[ARRIVED_AT], site.settings):
        abort(400, "This door does not answer to that name. Add it to web.names in door.toml.")
    if site.settings.uses_tls and not request.is_secure:
        return redirect(f"https://{host}/", 303)
    if "Transfer-Encoding" in request.headers:  # its size could not be checked in advance
        abort(411)
    g.password = read_password(site.places.state)
    g.session = site.sessions.resume(read_cookie("session"), g.password, time.monotonic())
    is_public = request.endpoint in _PUBLIC
    if g.session:
        request.environ[VOUCH]()
    elif not is_public:
        if request.method in _READING and not is_scripted():
            return redirect(url_for("owner.sign_in_form"), 303)
        abort(401, "You are signed out. Sign in again.")
    if request.method not in _READING:
        _check_form(host, read_cookie("form") if is_public else g.session.form_token)
    return None


def _check_form(host: str, token: str) -> None:
    if request.origin not in (None, f"https://{host}", f"{request.scheme}://{host}"):
        abort(403, "That form came from another site.")
    if limit := UPLOAD_LIMITS.get(request.endpoint or ""):
        request.max_content_length = limit
    if not is_same_secret(request.form.get("token", ""), token):
        abort(403, "That form is out of date. Load the page again.")


def protect(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if g.get("session"):
        response.headers["X-Steady-Time"] = str(time.monotonic())  # see `Site.door`
    return response
