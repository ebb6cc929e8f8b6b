"""Adding a face, and the portraits that the door keeps.

A capture's portraits go to the browser. Once the owner has seen them, they come back as photos.
"""

import zipfile
from collections.abc import Generator
from contextlib import suppress
from typing import IO, cast

import msgspec
from flask import Blueprint, abort, jsonify, render_template, request, url_for
from werkzeug import Response

from edge.domain.errors import NameTakenError, UnknownPersonError
from edge.domain.live_view import Capture
from edge.domain.names import clean_name
from edge.interfaces.client.connection import Client
from edge.interfaces.client.faces import add_face, exported_portraits
from edge.interfaces.web.likeness import doubts_in_words
from edge.interfaces.web.person_form import all_groups, cautions, edit_from_form
from edge.interfaces.web.replies import (
    Caution,
    Outbox,
    UnconfirmedError,
    done,
    download,
    is_confirmed,
    picture,
    questioned,
    refused,
)
from edge.interfaces.web.site import site
from edge.interfaces.web.uploads import uploaded
from edge.interfaces.web.views.people import named_person
from edge.interfaces.web.wording import WAITS_AT_HUB, counted
from edge.service.face_jobs import MAX_UPLOADED_FILES
from edge.service.messages.faces import (
    AddFace,
    CancelCapture,
    GetCapture,
    GetPortraits,
    StartCapture,
)
from edge.service.messages.people import Listing, ListPeople
from edge.system.errors import FacelatchError

routes = Blueprint("faces", __name__)


@routes.get("/add")
def form() -> str:
    """With a name, it gives a new face to someone who is already here."""
    if "name" in request.args:
        return render_template("add.html", person=named_person())
    return render_template("add.html", person=None, groups=all_groups())


@routes.post("/capture")
def start_capture() -> Response:
    with suppress(UnconfirmedError):  # that is asked when the face is saved
        _request()  # a mistake is found now, and not after the capture
    site.door.ask(StartCapture())
    return jsonify()


@routes.post("/capture/progress")
def capture_progress() -> Response:
    """No GET, because it takes the finished portraits from the door."""
    capture = site.door.ask(GetCapture(), Capture | None)
    if capture is None:
        raise FacelatchError("the capture was interrupted. Try again.")
    return Response(msgspec.json.encode(capture), mimetype="application/json")


@routes.post("/capture/cancel")
def cancel_capture() -> Response:
    site.door.ask(CancelCapture())
    return jsonify()


@routes.post("/add")
def save() -> Response:
    """Photos are sent twice: for the owner to see their portraits, and then to be saved."""
    wanted, files = _request(), uploaded("photos")
    if len(files) > MAX_UPLOADED_FILES:
        raise FacelatchError(f"choose at most {MAX_UPLOADED_FILES} files.")
    enrolled = add_face(site.door, wanted, files)
    left_out = [_left_out(label, problem) for label, problem in enrolled.left_out.items()]
    if enrolled.person:
        saved = f"The face is saved, with {counted(enrolled.portraits, 'portrait', 'portraits')}."
        saved = WAITS_AT_HUB if enrolled.waits_at_hub else saved
        warnings = [Caution("\n".join(left_out))] if left_out else []
        page = url_for("people.one", name=enrolled.person.id)
        return done(page, saved, *warnings, *cautions(enrolled.person))
    if not enrolled.portraits:
        advice = "No usable face. Give photos that show it alone and from the front."
        return refused("\n".join([advice, *left_out]), 400)
    name = wanted.name if wanted.new else named_person().name
    doubts = doubts_in_words(enrolled, name)
    question = f"Nothing is saved yet. Is this {name}, in every picture?"
    return questioned(
        "\n".join([*doubts.values(), question, *left_out]),
        "It is them: save anyway" if doubts else "Yes, save",
        confirms=("portraits", *doubts),
        pictures=[jpeg for file in enrolled.preview for jpeg in file],
    )


def _left_out(label: str, problem: str) -> str:
    """A phone may give every photo the same name, so each label starts with its place."""
    place, _, file_name = label.partition(": ")
    return f"Left out file {place} ({file_name}): {problem}."


@routes.get("/person/portrait")
def portrait() -> Response:
    portraits = site.door.ask(GetPortraits(request.args["name"]), list[bytes])
    return picture(portraits[0]) if portraits else abort(404)


@routes.get("/portraits.zip")
def export() -> Response:
    site.note("portraits exported")
    return download(_zipped(site.door), "portraits.zip", "application/zip")


def _request() -> AddFace:
    known = named_person() if "name" in request.args else None
    name = known.id if known else clean_name(request.form["name"])
    if not request.form.get("consent", "").strip():
        raise FacelatchError("record how they agreed to the use of their face.")
    namesake = "namesake" in request.form
    if not (known or namesake):
        with suppress(UnknownPersonError):
            raise NameTakenError(site.door.ask(ListPeople(name), list[Listing])[0].name)
    is_seen = is_confirmed("portraits") or request.form.get("source") == "camera"
    return AddFace(
        name,
        edit_from_form(known),
        new=known is None,
        despite_likeness=is_confirmed("likeness"),
        despite_difference=is_confirmed("difference"),
        preview=not is_seen,
        seen=request.args.get("seen"),
        namesake=namesake,
    )


def _zipped(door: Client) -> Generator[bytes, None, None]:
    outbox = Outbox()
    with zipfile.ZipFile(cast(IO[bytes], outbox), "w") as archive:
        for folder, name, jpeg in exported_portraits(door):
            archive.writestr(f"{folder}/{name}", jpeg)
            yield outbox.take()
    yield outbox.take()
