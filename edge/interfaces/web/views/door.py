"""The door now: its state, the live view, the lock and the modes."""

import math
import threading

import msgspec
from flask import Blueprint, abort, render_template, request, url_for
from msgspec.structs import replace
from werkzeug import Response

from edge.domain.errors import LockdownError
from edge.domain.live_view import View
from edge.domain.rules import Mode
from edge.interfaces.journal_wording import refusal_in_words
from edge.interfaces.web.replies import done, is_confirmed, questioned
from edge.interfaces.web.site import site
from edge.interfaces.web.views.journal import recent
from edge.service.messages.door import (
    MAX_HOLD_MINUTES,
    GetStatus,
    GetView,
    SetMode,
    Status,
    UnlockOnce,
)
from edge.store.entries import Query
from edge.system.errors import FacelatchError

routes = Blueprint("door", __name__)

_NOTABLE = Query(kinds=("unlock", "deny", "doorbell", "alarm", "clear", "mode"))
_VIEWERS = threading.Semaphore(4)  # each holds a thread while it waits for a frame


@routes.get("/")
def page() -> str:
    return _render("door.html")


@routes.get("/now")
def now() -> str:
    return _render("now.html")


@routes.get("/view")
def view() -> Response:
    """One frame for each request, so the door's work ends when a browser stops asking."""
    after = request.args.get("after", 0.0, float)
    if not math.isfinite(after):
        abort(400)
    if not _VIEWERS.acquire(blocking=False):
        abort(429, "Too many are watching.")
    try:
        frame = site.door.ask(GetView(after), View | None)
    finally:
        _VIEWERS.release()
    if frame:
        faces = (replace(f, refusal=f.refusal and refusal_in_words(f.refusal)) for f in frame.faces)
        frame = replace(frame, faces=tuple(faces))
    return Response(msgspec.json.encode(frame), mimetype="application/json")


@routes.post("/unlock")
def unlock() -> Response:
    site.door.ask(UnlockOnce())
    return done(url_for(".page"))


@routes.post("/mode")
def set_mode() -> Response:
    mode, minutes = request.form.get("mode", type=Mode), request.form.get("minutes", 0.0, float)
    if mode is None:
        abort(400)
    if mode is not Mode.HOLD_OPEN:
        try:
            site.door.ask(SetMode(mode, may_end_lockdown=is_confirmed("lockdown")))
        except LockdownError:
            question = "End the lockdown? Faces, cards and PINs would open the door again."
            return questioned(question, "End the lockdown", ["lockdown"], during=Mode.LOCKDOWN)
    elif 0 < minutes <= MAX_HOLD_MINUTES:
        site.door.ask(SetMode(mode, minutes))
    else:
        raise FacelatchError("the door can be held open for a day at most.")
    return done(url_for(".page"))


def _render(template: str) -> str:
    status = site.door.ask(GetStatus(), Status)
    return render_template(template, status=status, recent=recent(_NOTABLE))
