"""Acting on many people at once: those who were ticked, all that a search found, or a group."""

from flask import Blueprint, abort, render_template, request, url_for
from werkzeug import Response

from edge.domain.edits import Edit
from edge.domain.people import Standing
from edge.interfaces.web.hours import question_slips, schedule_from
from edge.interfaces.web.person_form import all_groups, has_passed
from edge.interfaces.web.replies import Caution, done
from edge.interfaces.web.site import site
from edge.interfaces.web.views.doors import door_notices
from edge.interfaces.web.views.people import COPIES_ELSEWHERE, PER_PAGE, found
from edge.interfaces.web.wording import counted
from edge.service.messages.groups import GroupListing, ListGroups
from edge.service.messages.people import (
    EditMany,
    FindPeople,
    ForgetMany,
    Listing,
    ListPeople,
    PeoplePage,
    SetStandingOfMany,
)
from edge.system.errors import FacelatchError

routes = Blueprint("many", __name__)

MOST_CHOSEN = 200
"""One by one. A whole group may have any size."""
_NO_HOURS = Caution(
    "Anyone whose only hours came from that group now has none, and is refused until you give "
    "them some."
)


@routes.get("/people/many")
def page() -> str:
    """The form then names them one by one, so that nobody who is added meanwhile is changed."""
    group = None
    if "whole" in request.args:
        [group] = site.door.ask(ListGroups(request.args["whole"]), list[GroupListing])
        people = site.door.ask(FindPeople(group=group.id, limit=PER_PAGE), PeoplePage).items
        count = group.members
    elif names := request.args.getlist("name")[:MOST_CHOSEN]:
        people = [site.door.ask(ListPeople(name), list[Listing])[0] for name in names]
        count = len(people)
    else:
        everyone = found(MOST_CHOSEN)
        people, count = everyone.items, everyone.found
    return render_template(
        "many.html",
        people=people,
        count=count,
        group=group,
        groups=all_groups(),
        most=MOST_CHOSEN,
    )


@routes.post("/people/many")
def change() -> Response:
    form = request.form
    schedule = schedule_from(form) if form.get("hours", "keep") != "keep" else None
    question_slips(schedule, None)
    if form.get("ends") and "no_end" in form:
        raise FacelatchError("give an end date or remove it, not both. Nothing was saved.")
    edit = Edit(
        schedule=schedule,
        ends="" if "no_end" in form else form.get("ends") or None,
        add_groups=tuple(filter(None, [form.get("join")])),
        remove_groups=tuple(filter(None, [form.get("leave")])),
    )
    count = site.door.ask(EditMany(*_chosen(), edit), int)
    notices = [f"Saved for {counted(count)}."]
    if edit.ends and has_passed(edit.ends):
        notices.append(Caution("That end date has passed, so the door refuses them."))
    if not schedule and any(g.schedule and g.name in edit.remove_groups for g in all_groups()):
        notices.append(_NO_HOURS)
    return _back(*notices)


@routes.post("/people/many/standing")
def set_standing() -> Response:
    standing = request.form.get("standing", type=Standing) or abort(400)
    count = site.door.ask(SetStandingOfMany(*_chosen(), standing=standing), int)
    return _back(f"{counted(count)} {standing}.")


@routes.post("/people/many/forget")
def forget() -> Response:
    count = site.door.ask(ForgetMany(*_chosen()), int)
    return _back(f"{counted(count)} erased from this device. {COPIES_ELSEWHERE}")


def _chosen() -> tuple[tuple[str, ...], str | None]:
    return tuple(request.form.get("ids", "").split()), request.form.get("whole")


def _back(*notices: str) -> Response:
    return done(
        url_for("people.everyone", group=request.form.get("whole")), *notices, *door_notices()
    )
