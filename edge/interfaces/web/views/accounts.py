"""One's own account, the administrators, and the API's tokens."""

from flask import Blueprint, abort, render_template, request, url_for
from werkzeug import Response

from edge.domain.accounts import AccountKind, Secret
from edge.domain.roles import Role
from edge.interfaces.client.passwords import new_password
from edge.interfaces.web import replies
from edge.interfaces.web.replies import done
from edge.interfaces.web.site import site
from edge.service.messages.accounts import (
    AccountListing,
    AddAdministrator,
    AddToken,
    EditAdministrator,
    IssuedToken,
    ListAccounts,
    RemoveAdministrator,
    RevokeToken,
    WhoAmI,
)

routes = Blueprint("accounts", __name__)


@routes.get("/account")
def mine() -> str:
    return render_template("account.html")


@routes.get("/administrators")
def administrators() -> str:
    return render_template("administrators.html", accounts=_all(AccountKind.ADMINISTRATOR))


@routes.post("/administrators")
def add_administrator() -> Response:
    name = request.form["name"]
    site.door.ask(AddAdministrator(name, _role(), _password(name)))
    return done(url_for(".administrators"), "Added. They can change their password themselves.")


@routes.post("/administrators/role")
def set_role() -> Response:
    site.door.ask(EditAdministrator(request.args["name"], role=_role()))
    is_owner = site.door.ask(WhoAmI(), AccountListing).role is Role.OWNER
    return done(url_for(".administrators" if is_owner else ".mine"), "The role is changed.")


@routes.post("/administrators/password")
def set_password() -> Response:
    name = request.args["name"]
    site.door.ask(EditAdministrator(name, password=_password(name)))
    return done(url_for(".administrators"), "The password is set, and they are signed out.")


@routes.post("/administrators/remove")
def remove_administrator() -> Response:
    site.door.ask(RemoveAdministrator(request.args["name"]))
    return done(url_for(".administrators"), "Removed. Any tokens that they made still work.")


@routes.get("/tokens")
def tokens() -> str:
    return render_template("tokens.html", accounts=_all(AccountKind.TOKEN))


@routes.post("/tokens")
def add_token() -> Response:
    wanted = AddToken(request.form["name"], _role(), "may_unlock" in request.form)
    token = replies.Secret(site.door.ask(wanted, IssuedToken).token)
    return done(url_for(".tokens"), "This is the new token.", token)


@routes.post("/tokens/revoke")
def revoke_token() -> Response:
    site.door.ask(RevokeToken(request.args["name"]))
    return done(url_for(".tokens"), "The token is revoked.")


def _all(kind: AccountKind) -> list[AccountListing]:
    return site.door.ask(ListAccounts(kind), list[AccountListing])


def _role() -> Role:
    return request.form.get("role", type=Role) or abort(400)


def _password(name: str) -> Secret:
    return new_password(request.form["new"], request.form["again"], name)
