"""Teaching a face: from a refusal, or from photos."""

from base64 import b64encode

from flask import Blueprint, render_template, request, url_for
from werkzeug import Response

from edge.interfaces.client.faces import send_photos
from edge.interfaces.web.likeness import doubts_in_words
from edge.interfaces.web.replies import Caution, done, is_confirmed, questioned, refused
from edge.interfaces.web.site import site
from edge.interfaces.web.uploads import uploaded
from edge.interfaces.web.views.people import named_person
from edge.interfaces.web.wording import WAITS_AT_HUB
from edge.service.messages.people import LONGEST_SEARCH, FindPeople, Listing, ListPeople, PeoplePage
from edge.service.messages.teaching import (
    GetRefusal,
    ListTaught,
    Refusal,
    TaughtPicture,
    Teach,
    Teaching,
    UndoTeaching,
)
from edge.store.entries import BEGINNING

routes = Blueprint("teaching", __name__)

_MOST_OFFERED = 12


@routes.app_template_filter()
def inline_jpeg(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"


@routes.get("/teach")
def entry_form() -> str:
    """Whom the door found nearest is offered first."""
    refusal = site.door.ask(GetRefusal(_entry()), Refusal)
    search = request.args.get("q", "")[:LONGEST_SEARCH]
    page = site.door.ask(FindPeople(search, limit=_MOST_OFFERED), PeoplePage)
    people = page.items
    if refusal.nearest_id and not search:
        people = site.door.ask(ListPeople(refusal.nearest_id), list[Listing]) + people
    offered = {person.id: person for person in people if person.face != "none"}.values()
    return render_template(
        "teach.html", refusal=refusal, people=offered, search=search, has_more=bool(page.next)
    )


@routes.post("/teach")
def teach_entry() -> Response:
    wanted = _request(request.form["person"], _entry())
    return _outcome(site.door.ask(wanted, Teaching), wanted)


@routes.get("/person/taught")
def person() -> str:
    known = named_person()
    taught = site.door.ask(ListTaught(known.id), list[TaughtPicture])
    return render_template("taught.html", person=known, taught=taught)


@routes.post("/person/taught")
def teach_photos() -> Response:
    wanted = _request(request.args["name"], None)
    return _outcome(send_photos(site.door, wanted, uploaded("photos"), Teaching), wanted)


@routes.post("/person/taught/undo")
def undo() -> Response:
    name = request.args["name"]
    site.door.ask(UndoTeaching(name, sources=(request.form["source"],)), int)
    return done(url_for(".person", name=name), "That picture no longer counts, and is erased.")


def _entry() -> int:
    """Anything but an entry's number becomes one that no entry has."""
    entry = request.args.get("entry", BEGINNING, int)
    return max(BEGINNING, min(entry, -BEGINNING))


def _request(name: str, entry: int | None) -> Teach:
    return Teach(name, entry, is_confirmed("likeness"), is_confirmed("difference"))


def _outcome(found: Teaching, wanted: Teach) -> Response:
    left_out = [f"Left out {label}: {problem}" for label, problem in found.left_out.items()]
    if found.waits_at_hub:
        page = url_for("people.one", name=found.person_id)
        return done(page, WAITS_AT_HUB, *map(Caution, left_out))
    if found.saved:
        taught = f"Pictures taught: {len(found.pictures)}. You can undo that below."
        return done(url_for(".person", name=found.person_id), taught, *map(Caution, left_out))
    if not found.pictures:
        advice = "Nothing new to teach. Give photos that show the face from the front."
        return refused("\n".join([advice, *left_out]), 400)
    doubts = doubts_in_words(found, found.name)
    return questioned(
        "\n".join([*doubts.values(), "Nothing is saved yet.", *left_out]),
        "It is them: teach anyway",
        confirms=tuple(doubts),
        pictures=found.pictures if wanted.entry is None else (),
    )
