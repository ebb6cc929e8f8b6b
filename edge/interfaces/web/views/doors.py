"""A site's doors, as their hub sees them. `name` in a query is a door's."""

from flask import Blueprint, abort, render_template, request, url_for
from werkzeug import Response

from edge.interfaces.client.confirmations import confirmations
from edge.interfaces.web.replies import Caution, Secret, done
from edge.interfaces.web.site import site
from edge.service.messages.site import (
    ApproveHeld,
    DoorInvitation,
    GetSite,
    InviteDoor,
    LockDownDoors,
    RemoveDoor,
    SetStaleLimit,
    SiteStatus,
    UnlockDoor,
)

routes = Blueprint("doors", __name__)


@routes.get("/doors")
def page() -> str:
    return render_template("doors.html", status=site.door.ask(GetSite(), SiteStatus))


@routes.post("/doors/unlock")
def unlock() -> Response:
    site.door.ask(UnlockDoor(name := request.args["name"]))
    return done(url_for(".page"), f"Unlocked {name}.")


@routes.post("/doors/lockdown")
def lock_down() -> Response:
    """With no name, every door."""
    on = "end" not in request.form
    site.door.ask(LockDownDoors(request.args.get("name"), on))
    return done(url_for(".page"), f"Lockdown {'ordered' if on else 'ended'}.", *door_notices())


@routes.post("/doors")
def invite() -> Response:
    wanted = InviteDoor(request.form["name"], "everyone" in request.form)
    code = site.door.ask(wanted, DoorInvitation).code
    advice = "Give this code to whoever installs that door. It is good once, for a day."
    return done(url_for(".page"), advice, Secret(code))


@routes.post("/doors/remove")
def remove() -> Response:
    site.door.ask(RemoveDoor(request.args["name"]))
    return done(url_for(".page"), "It is cut off, and gets no more changes.")


@routes.post("/doors/approve")
def approve() -> Response:
    site.door.ask(ApproveHeld(request.args["name"], request.args.get("approval", "")))
    return done(url_for(".page"), "Approved.", *door_notices())


@routes.post("/doors/limit")
def set_limit() -> Response:
    hours = request.form.get("hours", type=float)
    if hours is None:
        abort(400)
    site.door.ask(SetStaleLimit(hours or None))
    return done(url_for(".page"), "Saved.", *door_notices())


def door_notices() -> list[str]:
    """After a change that takes access away. A door that is no hub has none."""
    confirmed, missing = confirmations(site.door)
    notices = [f"Confirmed by {', '.join(confirmed)}."] if confirmed else []
    if missing:
        notices.append(Caution(f"Not yet confirmed by {', '.join(missing)}. See Doors."))
    return notices


def door_names() -> list[str]:
    """Those that a group can name."""
    if not site.places.site_marker.exists():
        return []
    status = site.door.ask(GetSite(), SiteStatus)
    return [door.name for door in status.doors] if status.role == "hub" else []
