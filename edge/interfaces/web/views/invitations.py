"""Inviting people to send their own face, and approving what they send."""

from urllib.parse import urlsplit

import segno
from flask import Blueprint, render_template, request, url_for
from werkzeug import Response

from edge.domain.errors import NameTakenError
from edge.domain.invitations import State
from edge.interfaces.web.hosts import page_urls
from edge.interfaces.web.likeness import doubts_in_words
from edge.interfaces.web.replies import Secret, done, is_confirmed, questioned, refused
from edge.interfaces.web.site import session, site
from edge.interfaces.web.views.people import named_person
from edge.service.messages.faces import Enrolled
from edge.service.messages.invitations import (
    ApproveFace,
    GetSentFace,
    InvitationListing,
    Invite,
    IssuedInvitation,
    ListInvitations,
    RevokeInvitation,
    SentFace,
)
from edge.system.settings.web import as_address

routes = Blueprint("invitations", __name__)

_MOST_LISTED = 200


class _Link(Secret):
    """The page shows it as a QR code too."""


@routes.get("/invitations")
def page() -> str:
    """With a name, the form invites someone who is already here."""
    found = site.door.ask(ListInvitations(), list[InvitationListing])
    person = named_person() if "name" in request.args else None
    shown = [each for each in found if not person or each.person_id == person.id]
    links = [notice for notice in session.notices if isinstance(notice, _Link)]
    return render_template(
        "invitations.html",
        person=person,
        invitations=shown[:_MOST_LISTED],
        unlisted=len(shown[_MOST_LISTED:]),
        codes=[segno.make_qr(str(link)).svg_data_uri(scale=6, light="#fff") for link in links],
    )


@routes.post("/invitations")
def invite() -> Response:
    known, form = request.args.get("name"), request.form
    wanted = Invite(known or form["name"], not known, "namesake" in form, form["until"])
    try:
        issued = site.door.ask(wanted, IssuedInvitation)
    except NameTakenError as error:
        return refused(f"{error} Invite them from their own page, or tick the box above.", 400)
    advice = f"Give this link to {issued.invitation.name} alone, or let them scan the code."
    return done(url_for(".page"), advice, _Link(_page_address() + issued.path))


@routes.post("/invitations/revoke")
def revoke() -> Response:
    ended = site.door.ask(RevokeInvitation(request.args["name"]), InvitationListing)
    was_sent = ended.state is State.WAITING
    return done(url_for(".page"), "The face is erased." if was_sent else "The link is revoked.")


@routes.get("/invitations/face")
def face() -> str:
    sent = site.door.ask(GetSentFace(request.args["name"]), SentFace)
    return render_template("sent_face.html", face=sent, invitation=sent.invitation)


@routes.post("/invitations/face")
def approve() -> Response:
    person, sent = named_person(), request.args.get("sent", 0.0, float)
    wanted = ApproveFace(person.id, sent, is_confirmed("likeness"), is_confirmed("difference"))
    enrolled = site.door.ask(wanted, Enrolled)
    if enrolled.person:
        return done(url_for("people.one", name=person.id), "Their face is approved.")
    doubts = doubts_in_words(enrolled, person.name)
    message = "\n".join([*doubts.values(), "It is not approved yet."])
    return questioned(message, "It is them: approve anyway", confirms=tuple(doubts))


def _page_address() -> str:
    """The one in use, unless it works only on the door's own device."""
    host = urlsplit(request.host_url).hostname or ""
    is_local = host == "localhost" or ((address := as_address(host)) and address.is_loopback)
    return (page_urls(site.settings)[0] if is_local else request.host_url).rstrip("/")
