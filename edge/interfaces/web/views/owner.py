"""Signing in and out, and changing the password."""

import secrets
import time

from flask import Blueprint, abort, g, redirect, render_template, request, url_for
from werkzeug import Response

from edge.interfaces.web.cookies import is_same_secret, read_cookie, set_cookie
from edge.interfaces.web.password import Password, new_password, write_password
from edge.interfaces.web.replies import go_to
from edge.interfaces.web.site import session, site
from edge.interfaces.web.throttle import Attempt
from edge.system.settings.web import as_address

routes = Blueprint("owner", __name__)

_KNOWN_SECONDS = 365 * 86_400
_REFUSALS = {
    Attempt.WRONG: (403, "That is not the password."),
    Attempt.PAUSED: (429, "Too many wrong passwords. Wait a few minutes."),
}


@routes.get("/login")
def sign_in_form() -> Response:
    return redirect(url_for("door.page"), 303) if g.session else _form()


@routes.post("/login")
def sign_in() -> Response:
    if g.password is None:
        return _form(403)
    if refusal := _refusal(g.password, request.form["password"]):
        return _form(*refusal)
    site.note(f"signed in from {request.remote_addr}")
    return _signed_in(g.password, url_for("door.page"))


@routes.post("/logout")
def sign_out() -> Response:
    site.sessions.end(g.session)
    site.note("signed out")
    response = go_to(url_for("owner.sign_in_form"))
    set_cookie(response, "session", "", 0)
    return response


@routes.post("/password")
def change_password() -> Response:
    if refusal := _refusal(session.password, request.form["present"]):
        abort(*refusal)
    password = new_password(request.form["new"], request.form["again"])
    write_password(site.places.state, password)
    site.note("password changed")
    notice = "The password is changed, and every other browser is signed out."
    return _signed_in(password, url_for("system.page"), notice)


def _form(status: int = 200, problem: str | None = None) -> Response:
    token = read_cookie("form") or secrets.token_urlsafe()
    page = render_template("login.html", token=token, problem=problem)
    response = Response(page, status, mimetype="text/html")
    set_cookie(response, "form", token)
    return response


def _refusal(password: Password, typed: str) -> tuple[int, str] | None:
    """A browser that has signed in before answers only for its own mistakes."""
    browser, _, signature = read_cookie("browser").partition(".")
    is_known = is_same_secret(signature, password.sign(browser))
    address = as_address(request.remote_addr or "")
    is_local = bool(address and address.is_loopback)
    source = f"browser {browser}" if is_known else "this device" if is_local else str(address)
    attempt = site.throttle.attempt(
        source, lambda: password.matches(typed), time.monotonic(), familiar=is_known or is_local
    )
    return _REFUSALS.get(attempt)


def _signed_in(password: Password, location: str, *notices: str) -> Response:
    if g.session:
        site.sessions.end(g.session)
    fresh = site.sessions.begin(password, time.monotonic())
    fresh.notices += notices
    response, browser = go_to(location), secrets.token_hex(4)
    set_cookie(response, "session", fresh.cookie)
    set_cookie(response, "browser", f"{browser}.{password.sign(browser)}", _KNOWN_SECONDS)
    return response
