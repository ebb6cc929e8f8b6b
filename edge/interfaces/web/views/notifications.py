"""The recipients of notifications. An address that has been saved is never shown again."""

from flask import Blueprint, render_template, request, url_for
from werkzeug import Response

from edge.domain.notifications import USUAL_TOPICS
from edge.interfaces.web import replies
from edge.interfaces.web.replies import done
from edge.interfaces.web.site import site
from edge.service.messages.notifications import (
    AddRecipient,
    EditRecipient,
    ListRecipients,
    RecipientListing,
    RemoveRecipient,
    SavedRecipient,
    SendTest,
)
from edge.store.entries import KINDS

routes = Blueprint("notifications", __name__)


@routes.get("/notifications")
def page() -> str:
    recipients = site.door.ask(ListRecipients(), list[RecipientListing])
    return render_template(
        "notifications.html", recipients=recipients, kinds=KINDS, usual=USUAL_TOPICS
    )


@routes.post("/notifications")
def add() -> Response:
    form = request.form
    wanted = AddRecipient(
        form["name"], form["address"], "webhook" in form, _events(), _people(), "pictures" in form
    )
    return _saved(site.door.ask(wanted, SavedRecipient), "Added. Send a test to try it.")


@routes.post("/notifications/change")
def change() -> Response:
    form = request.form
    wanted = EditRecipient(
        request.args["name"],
        new_name=form.get("name"),
        address=form.get("address") or None,
        events=_events(),
        add_people=_people(),
        remove_people=tuple(set(form.getlist("shown")) - set(form.getlist("kept"))),
        pictures="pictures" in form,
        new_secret="new_secret" in form,
    )
    return _saved(site.door.ask(wanted, SavedRecipient), "Saved.")


@routes.post("/notifications/test")
def send_test() -> Response:
    site.door.ask(SendTest(request.args["name"]))
    return done(url_for(".page"), "The test was delivered.")


@routes.post("/notifications/remove")
def remove() -> Response:
    site.door.ask(RemoveRecipient(request.args["name"]))
    return done(url_for(".page"), "Removed. Nothing more is sent there.")


def _events() -> tuple[str, ...]:
    return tuple(request.form.getlist("event"))


def _people() -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, request.form.get("people", "").splitlines())))


def _saved(saved: SavedRecipient, notice: str) -> Response:
    if saved.secret is None:
        return done(url_for(".page"), notice)
    notice += " Give this secret to the receiving program, to check the signatures."
    return done(url_for(".page"), notice, replies.Secret(saved.secret))
