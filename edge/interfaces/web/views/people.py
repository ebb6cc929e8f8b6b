"""People and their rules. `name` in a query is a person's id, or their name."""

from flask import Blueprint, abort, render_template, request, url_for
from werkzeug import Response

from edge.domain.edits import Edit
from edge.domain.people import Standing
from edge.interfaces.client.questions import question_before_forgetting
from edge.interfaces.web.person_form import (
    all_groups,
    cautions,
    choice_of_own_hours,
    edit_from_form,
)
from edge.interfaces.web.replies import Secret, done
from edge.interfaces.web.site import site
from edge.interfaces.web.views.doors import door_notices
from edge.interfaces.web.views.journal import recent
from edge.service.messages.invitations import InvitationListing, ListInvitations
from edge.service.messages.people import (
    LONGEST_SEARCH,
    EditPerson,
    FindPeople,
    Forget,
    IssuedPin,
    IssuePin,
    Listing,
    ListPeople,
    PeoplePage,
    Rename,
    Selection,
    SetStanding,
)
from edge.store.entries import Query
from edge.system.errors import FacelatchError

routes = Blueprint("people", __name__)

PER_PAGE = 30
COPIES_ELSEWHERE = (
    "Copies elsewhere are yours to delete: photos, bundles trained with them, earlier backups and "
    "exports, and the system's own log."
)
_SELECTIONS = {
    Selection.EVERYONE: "Everyone",
    Selection.MAY_ENTER: "May enter now",
    Selection.REFUSED: "Refused now",
    Selection.VISITORS: "With an end date",
    Selection.WAITING: "To be approved",
}
_STANDINGS = {
    Standing.ALLOWED: "They are allowed.",
    Standing.SUSPENDED: "They are suspended, and keep their cards and PIN.",
    Standing.REVOKED: "They are revoked, and their cards and PIN are withdrawn.",
}


@routes.get("/people")
def everyone() -> str:
    return render_template(
        "people.html",
        page=found(PER_PAGE),
        filters={key: value for key in ("q", "group", "only") if (value := request.args.get(key))},
        groups=all_groups(),
        selections=_SELECTIONS,
        sent_faces=_sent_faces(),
    )


@routes.get("/person")
def one() -> str:
    person, groups = named_person(), all_groups()
    return render_template(
        "person.html",
        person=person,
        groups=groups,
        chosen_hours=choice_of_own_hours(person, groups),
        recent=recent(Query(person.id)),
        forgetting=question_before_forgetting(person),
        sent_faces=_sent_faces(),
    )


@routes.post("/people")
def add() -> Response:
    """Someone without a face."""
    edit = edit_from_form(None)
    if not (edit.add_cards or edit.pin):
        raise FacelatchError("give them a card or a PIN.")
    wanted = EditPerson(request.form["name"], edit, new=True, namesake="namesake" in request.form)
    [person] = site.door.ask(wanted, list[Listing])
    return _back_to(person, "Added.")


@routes.post("/person")
def change() -> Response:
    person = named_person()
    edit, seen = edit_from_form(person), request.args.get("seen")
    if edit == Edit() and seen in (None, person.revision):  # the door refuses a stale form
        return _back_to(person, "There was nothing to change.")
    [person] = site.door.ask(EditPerson(person.id, edit, seen=seen), list[Listing])
    return _back_to(person, "Saved.", *(door_notices() if edit.may_narrow else ()))


@routes.post("/person/pin")
def issue_pin() -> Response:
    wanted = IssuePin(request.args["name"], seen=request.args.get("seen"))
    issued = site.door.ask(wanted, IssuedPin)
    return _back_to(issued.person, "This is their new PIN.", Secret(issued.pin))


@routes.post("/person/name")
def rename() -> Response:
    wanted = Rename(request.args["name"], request.form["new_name"], request.args.get("seen"))
    [person] = site.door.ask(wanted, list[Listing])
    return done(url_for(".one", name=person.id), "Renamed.")


@routes.post("/person/standing")
def set_standing() -> Response:
    standing = request.form.get("standing", type=Standing) or abort(400)
    wanted = SetStanding(request.args["name"], standing, request.args.get("seen"))
    [person] = site.door.ask(wanted, list[Listing])
    warnings = cautions(person) if standing is Standing.ALLOWED else door_notices()
    return done(url_for(".one", name=person.id), _STANDINGS[standing], *warnings)


@routes.post("/person/forget")
def forget() -> Response:
    site.door.ask(Forget(request.args["name"], request.args.get("seen")))
    return done(
        url_for(".everyone"),
        f"They are erased from this device. {COPIES_ELSEWHERE}",
        *door_notices(),
    )


def named_person() -> Listing:
    return site.door.ask(ListPeople(request.args["name"]), list[Listing])[0]


def found(limit: int) -> PeoplePage:
    """By the filters in the query."""
    wanted = FindPeople(
        search=request.args.get("q", "")[:LONGEST_SEARCH],
        group=request.args.get("group") or None,
        only=request.args.get("only", Selection.EVERYONE, Selection),
        after=request.args.get("after"),
        limit=limit,
    )
    return site.door.ask(wanted, PeoplePage)


def _sent_faces() -> set[str]:
    """The ids of those whose face waits. None for a viewer, or if the store is broken."""
    try:
        waiting = site.door.ask(ListInvitations(only_waiting=True), list[InvitationListing])
    except FacelatchError:
        return set()
    return {each.person_id for each in waiting}


def _back_to(person: Listing, *notices: str) -> Response:
    return done(url_for(".one", name=person.id), *notices, *cautions(person))
