"""What stands before and after every route. A new route is closed unless it is named here.

The guard finds out who is asking. The service decides what they may do.
"""

import math
import time
from dataclasses import replace

from flask import abort, g, redirect, request, url_for
from werkzeug import Response

from edge.domain.errors import NotSignedInError, RoleTooLowError
from edge.domain.roles import Role
from edge.interfaces.web.bearer import admit_bearer, is_for_api
from edge.interfaces.web.cookies import is_same_secret, read_cookie
from edge.interfaces.web.hosts import is_own_host
from edge.interfaces.web.listener import ARRIVED_AT, VOUCH
from edge.interfaces.web.replies import is_scripted
from edge.interfaces.web.site import me, site
from edge.interfaces.web.uploads import UPLOAD_LIMITS

_PUBLIC = ("owner.sign_in_form", "owner.sign_in", "stylesheet")
_GUESTS = "guest"
"""This blueprint's requests carry an invitation's secret, which its views check."""
_UPTIME = "uptime"
"""Over plain HTTP too: sent on to the sign-in, a checker would always find the door well."""
_COSTLY = {
    "accounts.add_administrator": Role.OWNER,
    "accounts.set_password": Role.OWNER,
    "system.back_up": Role.OWNER,
    "system.install": Role.OWNER,
    "system.restore": Role.OWNER,
    "system.checks": Role.MANAGER,
    "faces.export": Role.MANAGER,
}
"""These do much work before they ask the door, as does any upload."""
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
    if request.blueprint == _UPTIME:
        return None
    if site.settings.uses_tls and not request.is_secure:
        if is_for_api():
            abort(400, "use https. A token that was sent like this could be read on its way.")
        return redirect(f"https://{host}/", 303)
    if "Transfer-Encoding" in request.headers:  # its size could not be checked in advance
        abort(411)
    g.session = None
    if is_for_api():
        admit_bearer()
    elif request.blueprint != _GUESTS:
        return _admit_to_page(host)
    return None


def _admit_to_page(host: str) -> Response | None:
    _resume_session()
    is_public = request.endpoint in _PUBLIC
    if g.session:
        request.environ[VOUCH]()
    elif not is_public:
        if request.method in _READING and not is_scripted():
            return redirect(url_for("owner.sign_in_form"), 303)
        raise NotSignedInError
    if (needed := _role_needed_first()) and not me().role.includes(needed):
        raise RoleTooLowError(me().role, needed)
    if request.method not in _READING:
        _check_form(host, read_cookie("form") if is_public else g.session.form_token)
        _pass_on_form()
    return None


def _resume_session() -> None:
    """A small form goes straight to the door, which checks its sender. If it waited here for a
    stalled door, a lockdown would be lost."""
    g.session = site.sessions.resume(read_cookie("session"), time.monotonic())
    if g.session is None:
        return
    site.speak_for(g.session.proof)
    if request.method in _READING and request.endpoint not in ("static", "stylesheet"):
        try:
            me()
        except NotSignedInError:
            site.sessions.end(g.session)
            g.session = None


def _role_needed_first() -> Role | None:
    endpoint = request.endpoint or ""
    return _COSTLY.get(endpoint, Role.MANAGER if endpoint in UPLOAD_LIMITS else None)


def _check_form(host: str, token: str) -> None:
    if request.origin not in (None, f"https://{host}", f"{request.scheme}://{host}"):
        abort(403, "That form came from another site.")
    if limit := UPLOAD_LIMITS.get(request.endpoint or ""):
        request.max_content_length = limit
    if not is_same_secret(request.form.get("token", ""), token):
        abort(403, "That form is out of date. Load the page again.")


def _pass_on_form() -> None:
    """A form says when it was sent, so that the door can refuse one that has been held up."""
    issued = request.form.get("issued", math.nan, float) if "issued" in request.form else None
    if issued is not None and not math.isfinite(issued):
        abort(400)
    g.door = replace(site.door, issued=issued, reason=request.form.get("reason"))


def protect(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if g.get("session"):
        response.headers["X-Steady-Time"] = str(time.monotonic())  # see `_pass_on_form`
    return response
