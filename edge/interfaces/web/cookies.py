"""The page's cookies: the session, the sign-in form's token, and the mark of a known browser."""

import hmac
from typing import Literal

from flask import request
from werkzeug import Response

from edge.interfaces.web.site import site

Kind = Literal["session", "form", "browser"]


def read_cookie(kind: Kind) -> str:
    return request.cookies.get(_name(kind), "")


def set_cookie(response: Response, kind: Kind, value: str, seconds: int | None = None) -> None:
    secure = site.settings.uses_tls  # Safari drops a Secure cookie from plain HTTP, loopback too
    response.set_cookie(
        _name(kind), value, seconds, secure=secure, httponly=True, samesite="Strict"
    )


def is_same_secret(given: str, expected: str) -> bool:
    return bool(expected) and hmac.compare_digest(given.encode(), expected.encode())


def _name(kind: Kind) -> str:
    """Browsers share cookies between a host's ports, where there may be several doors."""
    port = request.host.rpartition("]")[2].partition(":")[2]
    return f"{'__Host-' * site.settings.uses_tls}facelatch{port}-{kind}"
