"""Giving someone the card that is held to the reader."""

from flask import Blueprint, request, url_for
from werkzeug import Response

from edge.interfaces.web.person_form import cautions
from edge.interfaces.web.replies import done, go_to
from edge.interfaces.web.site import site
from edge.service.messages.cards import CARD_SECONDS, AddCardFromReader, CancelCardWait
from edge.service.messages.people import Listing

routes = Blueprint("cards", __name__)


@routes.app_template_global()
def seconds_to_show_a_card() -> int | None:
    """None without a reader."""
    return CARD_SECONDS if site.config.has_reader else None


@routes.post("/person/card")
def add_from_reader() -> Response:
    wanted = AddCardFromReader(request.args["name"], seen=request.args.get("seen"))
    [person] = site.door.ask(wanted, list[Listing])
    return done(url_for("people.one", name=person.id), "The card is theirs.", *cautions(person))


@routes.post("/person/card/cancel")
def cancel_wait() -> Response:
    site.door.ask(CancelCardWait())
    return go_to(url_for("people.everyone"))
