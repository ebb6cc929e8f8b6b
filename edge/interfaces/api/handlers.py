"""Serving the route table: read the inputs, ask the door, and encode its answer."""

import shutil
from collections.abc import Callable, Generator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec
from flask import Blueprint, request
from msgspec.structs import asdict
from werkzeug import Response

from edge.domain.errors import RoleTooLowError
from edge.interfaces.api import PREFIX
from edge.interfaces.api.inputs import inputs_of, request_from
from edge.interfaces.api.openapi import description, role_for
from edge.interfaces.api.problems import BadInputError
from edge.interfaces.api.route import File, Route
from edge.interfaces.api.table import ROUTES
from edge.interfaces.client.connection import Client
from edge.service.messages.accounts import AccountListing
from edge.system.errors import FacelatchError

DESCRIPTION = "api.description"


@dataclass(frozen=True)
class Host:
    """What the API needs of the server that has checked the token."""

    door: Callable[[], Client]
    caller: Callable[[], AccountListing]
    spool: Callable[[], AbstractContextManager[Path]]


def blueprint(host: Host) -> Blueprint:
    routes = Blueprint("api", __name__, url_prefix=PREFIX)
    routes.add_url_rule("/openapi.json", "description", lambda: _json(description(), 200))
    for route in ROUTES:
        rule = route.path.replace("{", "<").replace("}", ">")
        routes.add_url_rule(rule, route.name, partial(_handle, host, route), methods=[route.method])
    return routes


def _handle(host: Host, route: Route, /, **path: str) -> Response:
    # The door checks this too, but only after an upload has been read or a password hashed.
    if (needed := role_for(route)) and not host.caller().role.includes(needed):
        raise RoleTooLowError(host.caller().role, needed)
    values = _read(route, path)
    door = replace(host.door(), reason=values.pop("reason", None))
    wanted = request_from(route, values)
    call = route.call or partial(_ask, route)
    if route.upload is None:
        return _response(route, call(door, wanted))
    request.max_content_length = route.upload.limit
    with host.spool() as spool, spool.open("w+b") as file:
        shutil.copyfileobj(request.stream, file)
        file.seek(0)
        return _response(route, call(door, wanted, file))


def _ask(route: Route, door: Client, wanted: Any, file: Any = None) -> Any:
    return door.ask(wanted, bytes if isinstance(route.answer, File) else route.answer, file)


def _read(route: Route, path: dict[str, str]) -> dict[str, Any]:
    inputs = inputs_of(route)
    lists = {f.name for f in msgspec.structs.fields(inputs.query) if isinstance(f.default, tuple)}
    query = {k: v if k in lists or len(v) > 1 else v[0] for k, v in request.args.lists()}
    body = request.get_data() if route.changes and not route.upload else b""
    parts: dict[str, Callable[[], msgspec.Struct]] = {
        "path": lambda: msgspec.convert(path, inputs.path, strict=False),
        "query": lambda: msgspec.convert(query, inputs.query, strict=False),
        "body": lambda: msgspec.json.decode(body or b"{}", type=inputs.body),
    }
    values: dict[str, Any] = {}
    for part, read in parts.items():
        try:
            values |= asdict(read())
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise BadInputError(part, str(error)) from None
    if route.method == "PATCH" and all(
        values[each.name] == each.default for each in msgspec.structs.fields(inputs.body)
    ):
        raise FacelatchError("the body asks for no change.")
    return values


def _response(route: Route, answer: Any) -> Response:
    if route.answer is None:
        return Response(status=route.status)
    if not isinstance(route.answer, File):
        return _json(msgspec.json.encode(answer), route.status)
    if not isinstance(answer, Generator):
        return Response(answer, route.status, mimetype=route.answer.media_type)
    first = next(answer, b"")  # so that a failure at once still gets its status
    response = Response(chain([first], answer), route.status, mimetype=route.answer.media_type)
    response.call_on_close(answer.close)
    return response


def _json(encoded: bytes, status: int) -> Response:
    return Response(encoded, status, mimetype="application/json")
