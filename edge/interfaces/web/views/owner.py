"""Signing in and out, and changing one's own password."""

import hmac
import secrets
import time

from flask import Blueprint, abort, g, redirect, render_template, request, url_for
from werkzeug import Response

from edge.domain.accounts import Account, AccountKind, Secret
from edge.interfaces.client.passwords import matches, new_password
from edge.interfaces.web.cookies import is_same_secret, read_cookie, set_cookie
from edge.interfaces.web.replies import go_to
from edge.interfaces.web.site import me, session, site
from edge.interfaces.web.throttle import Attempt
from edge.service.messages.accounts import AccountListing, GetLogin, ListAccounts, SetOwnPassword
from edge.system.settings.web import as_address

routes = Blueprint("owner", __name__)

_KNOWN_SECONDS = 365 * 86_400
_NOBODYS = Secret(secrets.token_bytes(16), secrets.token_bytes(32))
"""Checked for an unknown name, so that the time taken does not tell which names exist."""
_PAUSED = 429, "Too many wrong passwords. Wait a few minutes."


@routes.get("/login")
def sign_in_form() -> Response:
    return redirect(url_for("door.page"), 303) if g.session else _form()


@routes.post("/login")
def sign_in() -> Response:
    account = site.own_door.ask(GetLogin(request.form.get("name", "")), Account | None)
    attempt = _attempt(account.secret if account else _NOBODYS, request.form["password"])
    if attempt is Attempt.PAUSED:
        return _form(*_PAUSED)
    if attempt is Attempt.WRONG:
        return _form(403, "That is not the password, or not the name.")
    response = _signed_in(account.id, account.secret, url_for("door.page"))
    site.note(f"signed in from {request.remote_addr}")
    return response


@routes.post("/logout")
def sign_out() -> Response:
    site.sessions.end(g.session)
    site.note("signed out")
    response = go_to(url_for("owner.sign_in_form"))
    set_cookie(response, "session", "", 0)
    return response


@routes.post("/password")
def change_password() -> Response:
    name = me().name
    attempt = _attempt(session.password, request.form["present"])
    if attempt is not Attempt.RIGHT:
        abort(*(_PAUSED if attempt is Attempt.PAUSED else (403, "That is not your password.")))
    password = new_password(request.form["new"], request.form["again"], name)
    site.door.ask(SetOwnPassword(password))
    notice = "Your password is changed, and you are signed out of every other browser."
    return _signed_in(session.account_id, password, url_for("accounts.mine"), notice)


def _form(status: int = 200, problem: str | None = None) -> Response:
    token = read_cookie("form") or secrets.token_urlsafe()
    known = site.own_door.ask(ListAccounts(AccountKind.ADMINISTRATOR), list[AccountListing])
    page = render_template("login.html", token=token, problem=problem, administrators=len(known))
    response = Response(page, status, mimetype="text/html")
    set_cookie(response, "form", token)
    return response


def _attempt(password: Secret, typed: str) -> Attempt:
    """A browser that has signed in with this password answers only for its own mistakes."""
    browser, _, signature = read_cookie("browser").partition(".")
    is_known = is_same_secret(signature, _signature(password, browser))
    address = as_address(request.remote_addr or "")
    is_local = bool(address and address.is_loopback)
    source = f"browser {browser}" if is_known else "this device" if is_local else str(address)
    return site.throttle.attempt(
        source, lambda: matches(password, typed), time.monotonic(), familiar=is_known or is_local
    )


def _signature(password: Secret, text: str) -> str:
    """Good until the password is set again."""
    return hmac.new(password.digest, text.encode(), "sha256").hexdigest()


def _signed_in(account_id: str, password: Secret, location: str, *notices: str) -> Response:
    if g.session:
        site.sessions.end(g.session)
    fresh = site.sessions.begin(account_id, password, time.monotonic())
    fresh.notices += notices
    site.speak_for(fresh.proof)
    response, browser = go_to(location), secrets.token_hex(4)
    set_cookie(response, "session", fresh.cookie)
    set_cookie(response, "browser", f"{browser}.{_signature(password, browser)}", _KNOWN_SECONDS)
    return response
