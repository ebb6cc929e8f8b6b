"""How a form is answered. The script sends forms itself, so that a mistake loses nothing typed."""

import base64
import io
from collections.abc import Generator, Sequence
from itertools import chain

from flask import jsonify, redirect, render_template, request
from werkzeug import Response

from edge.interfaces.web.site import session


class UnconfirmedError(Exception):
    """Answered with `questioned`."""

    def __init__(self, message: str, offer: str, doubt: str) -> None:
        super().__init__(message)
        self.offer = offer
        self.doubt = doubt


class Caution(str):
    """A notice of something that was left out, or that may not be what the owner meant."""

    tone = "warn"


class Secret(str):
    """A notice that is a PIN, a token or a link, shown once and for copying."""

    tone = "secret"


def is_scripted() -> bool:
    return request.headers.get("X-Requested-With") == "fetch"


def done(location: str, *notices: str) -> Response:
    session.notices.extend(notices)
    return go_to(location)


def go_to(location: str) -> Response:
    return jsonify(location=location) if is_scripted() else redirect(location, 303)


def refused(message: str, status: int, **details: object) -> Response:
    """`details` are for the script."""
    if is_scripted():
        response: Response = jsonify(message=message, **details)
    else:
        response = Response(render_template("refused.html", message=message), mimetype="text/html")
    response.status_code = status
    return response


def questioned(
    message: str,
    offer: str,
    confirms: Sequence[str],
    pictures: Sequence[bytes] = (),
    **details: object,
) -> Response:
    """`offer` labels a button that sends the form again, with `confirms` added to it.

    Each doubt has its own word, so that a yes to one is no yes to another that was never shown.
    """
    encoded = [base64.b64encode(jpeg).decode() for jpeg in pictures]
    return refused(message, 409, offer=offer, confirms=confirms, pictures=encoded, **details)


def is_confirmed(doubt: str) -> bool:
    return doubt in request.form.getlist("confirmed")


def download(chunks: Generator[bytes, None, None], file_name: str, kind: str) -> Response:
    """A failure at once gets an error page. A later one cuts the chunked body short of its end
    mark, so that the browser reports it and keeps no file."""
    first = next(chunks, b"")
    headers = {"Content-Disposition": f'attachment; filename="{file_name}"'}
    response = Response(chain([first], chunks), headers=headers, mimetype=kind)
    response.call_on_close(chunks.close)  # when the browser leaves, the door must stop writing
    return response


def picture(jpeg: bytes) -> Response:
    return Response(jpeg, mimetype="image/jpeg")


class Outbox(io.RawIOBase):
    """A file for a library to write, which a download empties as it goes."""

    def __init__(self) -> None:
        self._waiting = bytearray()

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._waiting += data
        return len(data)

    def take(self) -> bytes:
        data, self._waiting = bytes(self._waiting), bytearray()
        return data
