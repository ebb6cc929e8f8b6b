"""Codes for a courier or a guest."""

from flask import Blueprint, render_template, request, url_for
from werkzeug import Response

from edge.domain.edits import Edit
from edge.domain.errors import NameTakenError
from edge.domain.people import Standing
from edge.interfaces.web.person_form import cautions, uses_from_form
from edge.interfaces.web.replies import Secret, done, is_confirmed, questioned
from edge.interfaces.web.site import site
from edge.interfaces.web.views.people import PER_PAGE
from edge.service.messages.people import (
    FindPeople,
    IssuedPin,
    IssuePin,
    PeoplePage,
    Selection,
    SetStanding,
)
from edge.system.errors import FacelatchError

routes = Blueprint("codes", __name__)


@routes.get("/codes")
def page() -> str:
    wanted = FindPeople(only=Selection.CODES, after=request.args.get("after"), limit=PER_PAGE)
    return render_template("codes.html", page=site.door.ask(wanted, PeoplePage))


@routes.post("/codes")
def issue() -> Response:
    form = request.form
    is_dated = form["span"] == "dates"
    ends = form.get("ends") if is_dated else form["span"]
    if not ends:
        raise FacelatchError("say when the code ends.")
    starts = (is_dated and form.get("starts")) or None
    edit = Edit(starts=starts, ends=ends, uses=uses_from_form())
    try:
        wanted = IssuePin(form["name"], edit, new=True, namesake=is_confirmed("namesake"))
        issued = site.door.ask(wanted, IssuedPin)
    except NameTakenError as taken:
        return questioned(f"{taken} Use the same name again?", "Yes, make the code", ["namesake"])
    how = f"This is the code for {issued.person.name}. They type it on the keypad, and then #."
    return done(url_for(".page"), how, Secret(issued.pin), *cautions(issued.person))


@routes.post("/code/cancel")
def cancel() -> Response:
    site.door.ask(SetStanding(request.args["name"], Standing.REVOKED))
    return done(url_for(".page"), "The code is cancelled.")
