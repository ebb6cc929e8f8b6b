"""What someone with only an invitation can reach. The guard lets these through unread.

The secret is in the link's fragment, which a browser puts in no request and no Referer. The
script sends it as a header, which no other site can make a browser do.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from flask import Blueprint, current_app, render_template, request
from werkzeug import Response

from edge.domain.invitations import FEWEST_PHOTOS, MOST_BYTES, MOST_PHOTOS, GuestError
from edge.interfaces.client.faces import send_photos
from edge.interfaces.web.listener import VOUCH
from edge.interfaces.web.replies import refused
from edge.interfaces.web.site import site
from edge.interfaces.web.uploads import UPLOAD_LIMITS, uploaded
from edge.interfaces.web.wording import explain
from edge.service.messages.invitations import (
    JOIN_PATH,
    AnswerInvitation,
    OpenInvitation,
    Receipt,
    Welcome,
)
from edge.system.errors import FacelatchError

routes = Blueprint("guest", __name__)

_LONGEST_SECRET = 100
_uploading: set[str] = set()
_uploading_lock = threading.Lock()


@routes.get(JOIN_PATH)
def page() -> str:
    return render_template("join.html", fewest=FEWEST_PHOTOS, most=MOST_PHOTOS, limit=MOST_BYTES)


@routes.get(f"{JOIN_PATH}.js")
def script() -> Response:
    return current_app.send_static_file("join.js")


@routes.get(f"{JOIN_PATH}/invitation")
def invitation() -> Response:
    return _as_json(site.door.ask(OpenInvitation(_secret()), Welcome))


@routes.post(f"{JOIN_PATH}/photos")
def send() -> Response:
    site.door.ask(OpenInvitation(secret := _secret()))  # before a byte of the body is read
    with _only_upload(secret):
        request.environ[VOUCH]()
        request.max_content_length = UPLOAD_LIMITS["guest.send"]
        if not FEWEST_PHOTOS <= len(request.files.getlist("photos")) <= MOST_PHOTOS:
            raise GuestError(f"choose {FEWEST_PHOTOS} to {MOST_PHOTOS} photos.")
        answer = AnswerInvitation(secret, agreed="agreed" in request.form)
        return _as_json(send_photos(site.door, answer, uploaded("photos"), Receipt))


@routes.errorhandler(FacelatchError)
@routes.errorhandler(OSError)
def _explain(error: Exception) -> Response:
    """Any other error is in an owner's words, and may name a file."""
    if isinstance(error, GuestError):
        return refused(explain(error), 400)
    return refused("The door cannot do that at the moment. Try again later.", 503)


def _secret() -> str:
    return request.headers.get("X-Invitation", "")[:_LONGEST_SECRET]


@contextmanager
def _only_upload(secret: str) -> Iterator[None]:
    """Or one link could take every thread, and fill the disk."""
    with _uploading_lock:
        if secret in _uploading:
            raise GuestError("photos are already being sent with this link. Wait a minute.")
        _uploading.add(secret)
    try:
        yield
    finally:
        _uploading.discard(secret)


def _as_json(answer: object) -> Response:
    return Response(msgspec.json.encode(answer), mimetype="application/json")
