"""People and their rules. `name` in a query is a person's id, or their name."""

import math
import unicodedata
from collections.abc import Callable

from flask import Blueprint, abort, render_template, request, url_for
from msgspec.structs import replace
from werkzeug import Response

from edge.domain.edits import Edit
from edge.domain.people import AuthMode, Standing
from edge.interfaces.client.questions import question_before_forgetting
from edge.interfaces.web.hours import question_slips, schedule_from
from edge.interfaces.web.replies import done
from edge.interfaces.web.site import site
from edge.interfaces.web.views.journal import recent
from edge.service.messages.people import (
    EditPerson,
    Forget,
    Listing,
    ListPeople,
    Rename,
    SetStanding,
)
from edge.store.entries import Query
from edge.system.errors import FacelatchError

routes = Blueprint("people", __name__)

PER_PAGE = 30
_GROUPS: dict[str, Callable[[Listing], bool]] = {
    "Everyone": lambda person: True,
    "May enter now": lambda person: not person.refusal,
    "Refused now": lambda person: bool(person.refusal),
    "Visitors": lambda person: bool(person.ends),
    "Waiting for approval": lambda person: person.face == "waiting",
}


@routes.get("/people")
def everyone() -> str:
    people = site.door.ask(ListPeople(), list[Listing])
    wanted = _folded(request.args.get("q", "").strip())
    belongs = _GROUPS.get(request.args.get("group", ""), _GROUPS["Everyone"])
    found = [p for p in people if belongs(p) and wanted in _folded(" ".join((p.name, *p.cards)))]
    pages = max(1, math.ceil(len(found) / PER_PAGE))
    page = min(max(1, request.args.get("page", 1, int)), pages)
    return render_template(
        "people.html",
        people=found[(page - 1) * PER_PAGE : page * PER_PAGE],
        found=len(found),
        total=len(people),
        waiting=sum(map(_GROUPS["Waiting for approval"], people)),
        groups=_GROUPS,
        page=page,
        pages=pages,
    )


@routes.get("/person")
def one() -> str:
    person = named_person()
    entries = recent(Query(person.id))
    forgetting = question_before_forgetting(person)
    return render_template("person.html", person=person, recent=entries, forgetting=forgetting)


@routes.post("/people")
def add() -> Response:
    """Someone without a face."""
    edit = edit_from_form(None)
    if not (edit.add_cards or edit.pin):
        raise FacelatchError("give them a card or a PIN.")
    wanted = EditPerson(request.form["name"], edit, new=True, namesake="namesake" in request.form)
    [person] = site.door.ask(wanted, list[Listing])
    return done(url_for(".one", name=person.id), "Added.")


@routes.post("/person")
def change() -> Response:
    person = named_person()
    edit, seen = edit_from_form(person), request.args.get("seen")
    if edit != Edit() or seen not in (None, person.revision):  # the door refuses the second
        site.door.ask(EditPerson(person.id, edit, seen=seen))
    return done(url_for(".one", name=person.id), "Saved.")


@routes.post("/person/name")
def rename() -> Response:
    wanted = Rename(request.args["name"], request.form["new_name"], request.args.get("seen"))
    [person] = site.door.ask(wanted, list[Listing])
    return done(url_for(".one", name=person.id), "Renamed.")


@routes.post("/person/standing")
def set_standing() -> Response:
    name = request.args["name"]
    standing = request.form.get("standing", type=Standing) or abort(400)
    site.door.ask(SetStanding(name, standing, request.args.get("seen")))
    return done(url_for(".one", name=name), f"{standing.capitalize()}.")


@routes.post("/person/forget")
def forget() -> Response:
    site.door.ask(Forget(request.args["name"], request.args.get("seen")))
    return done(
        url_for(".everyone"),
        "They are erased from this device. Copies elsewhere are yours to delete: photos, bundles "
        "trained with them, earlier backups and exports, and the system's own log.",
    )


def named_person() -> Listing:
    return site.door.ask(ListPeople(request.args["name"]), list[Listing])[0]


def edit_from_form(person: Listing | None) -> Edit:
    """Only what differs, so that the journal says what was changed."""
    typed = _typed()
    present = {
        "schedule": (person and person.schedule) or "",
        "starts": ((person and person.starts) or "").replace(" ", "T"),
        "ends": ((person and person.ends) or "").replace(" ", "T"),
        "entry": person.entry if person else AuthMode.ANY,
        "consent": person.consent.note if person and person.consent else "",
    }
    question_slips(typed.schedule, present["schedule"])
    return replace(typed, **{key: None for key in present if getattr(typed, key) == present[key]})


def _typed() -> Edit:
    """Whatever the form has no field for stays as it is."""
    form = request.form
    card, pin = form.get("card", "").strip(), form.get("pin", "").strip()
    if pin and "remove_pin" in form:
        raise FacelatchError("give a new PIN or remove their PIN, not both. Nothing was saved.")
    return Edit(
        schedule=schedule_from(form) if "hours" in form else None,
        starts=form.get("starts"),
        ends=form.get("ends"),
        entry=(form.get("entry", type=AuthMode) or abort(400)) if "entry" in form else None,
        add_cards=(card,) if card else (),
        remove_cards=tuple(form.getlist("remove_card")),
        pin="" if "remove_pin" in form else pin or None,
        consent=form["consent"].strip() if "consent" in form else None,
    )


def _folded(text: str) -> str:
    """So that "zoe" finds Zoë."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
