"""Groups and their hours. `name` in a query is a group's id, or its name."""

from flask import Blueprint, render_template, request, url_for
from werkzeug import Response

from edge.domain.names import folded
from edge.interfaces.web.hours import choice_of, question_slips, schedule_from
from edge.interfaces.web.person_form import all_groups
from edge.interfaces.web.replies import Caution, done
from edge.interfaces.web.site import site
from edge.interfaces.web.views.doors import door_names, door_notices
from edge.interfaces.web.wording import counted
from edge.service.messages.groups import EditGroup, GroupListing, ListGroups, RemoveGroup

routes = Blueprint("groups", __name__)


@routes.get("/groups")
def page() -> str:
    return render_template("groups.html", groups=all_groups())


@routes.get("/group")
def one() -> str:
    """Without a name, it is the form for a new one."""
    group = _named() if "name" in request.args else None
    known = {folded(name): name for name in (*door_names(), *(group.doors if group else ()))}
    return render_template("group.html", group=group, doors=list(known.values()))


@routes.post("/groups")
def add() -> Response:
    wanted = EditGroup(
        request.form["new_name"],
        new=True,
        schedule=_hours(None),
        add_doors=tuple(request.form.getlist("door")),
    )
    group = site.door.ask(wanted, GroupListing)
    return done(url_for(".one", name=group.id), "The group is added. Now choose its members.")


@routes.post("/group")
def change() -> Response:
    group = _named()
    ticked = request.form.getlist("door") if "doors_shown" in request.form else group.doors
    wanted = EditGroup(
        group.id,
        new_name=request.form["new_name"],
        schedule=_hours(group.schedule),
        add_doors=tuple(door for door in ticked if door not in group.doors),
        remove_doors=tuple(door for door in group.doors if door not in ticked),
        seen=request.args.get("seen"),
    )
    saved = site.door.ask(wanted, GroupListing)
    notices = ["Saved.", *door_notices()]
    if saved.schedule == "never" and saved.members:
        notices.append(Caution("Its members are refused, unless they have other hours."))
    return done(url_for(".one", name=group.id), *notices)


@routes.post("/group/remove")
def remove() -> Response:
    stranded = site.door.ask(RemoveGroup(request.args["name"]), int)
    notices = ["The group is removed."]
    if stranded:
        left = f"That leaves {counted(stranded)} with no hours"
        notices.append(Caution(f"{left}. They are refused until you give them some."))
    return done(url_for(".page"), *notices, *door_notices())


def _named() -> GroupListing:
    return site.door.ask(ListGroups(request.args["name"]), list[GroupListing])[0]


def _hours(present: str | None) -> str | None:
    schedule = schedule_from(request.form)
    question_slips(schedule, present)
    return None if schedule in ("", present, choice_of(present)) else schedule
