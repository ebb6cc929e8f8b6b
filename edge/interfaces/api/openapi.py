"""The OpenAPI description of the route table."""

from functools import cache
from importlib.metadata import version
from typing import Any

import msgspec

from edge.domain.roles import Role
from edge.interfaces.api import PREFIX
from edge.interfaces.api.inputs import inputs_of
from edge.interfaces.api.problems import Problem
from edge.interfaces.api.route import File, Route
from edge.interfaces.api.table import ROUTES

Schema = dict[str, Any]

_JSON = "application/json"
_PROBLEMS = {
    "400": "The path, the query or the body cannot be read, or has an unknown field.",
    "401": "The token is missing, wrong or revoked.",
    "403": "The token may not do that.",
    "404": "Something that the request names is not there.",
    "409": "It conflicts with the door's present state, or was held up on its way.",
    "413": "The body is too large.",
    "422": "The door refuses a value, and has changed nothing.",
    "429": "Too many wrong tokens from this address, or too many streams.",
    "500": "The door's disk has failed.",
    "503": "The door is not answering.",
}


def role_for(route: Route) -> Role | None:
    if route.fixed.keys() >= set(route.request.__struct_fields__):
        return route.request(**route.fixed).role_needed
    return route.request.least_role


@cache
def description() -> bytes:
    kinds = [Problem, *(kind for route in ROUTES for kind in _kinds(route))]
    schemas, components = msgspec.json.schema_components(
        kinds, ref_template="#/components/schemas/{name}"
    )
    schema_of = dict(zip(kinds, schemas, strict=True))
    paths: dict[str, Schema] = {}
    for route in ROUTES:
        operation = _operation(route, schema_of, components)
        paths.setdefault(PREFIX + route.path, {})[route.method.lower()] = operation
    problem = {_JSON: {"schema": schema_of[Problem]}}
    return msgspec.json.encode(
        {
            "openapi": "3.1.0",
            "info": {"title": "facelatch", "version": version("facelatch")},
            "security": [{"token": []}],
            "paths": paths,
            "components": {
                "schemas": components,
                "responses": {
                    status: {"description": meaning, "content": problem}
                    for status, meaning in _PROBLEMS.items()
                },
                "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            },
        }
    )


def _kinds(route: Route) -> list[Any]:
    inputs = inputs_of(route)
    is_json = route.answer is not None and not isinstance(route.answer, File)
    return [inputs.path, inputs.query, inputs.body, *([route.answer] if is_json else ())]


def _operation(route: Route, schema_of: dict[Any, Schema], components: Schema) -> Schema:
    """Takes the structs that only stand for parameters out of `components`."""
    inputs = inputs_of(route)
    success: Schema = {"description": "Done."}
    if isinstance(route.answer, File):
        success["content"] = {route.answer.media_type: {}}
    elif route.answer is not None:
        success["content"] = {_JSON: {"schema": schema_of[route.answer]}}
    operation = {
        "operationId": route.name,
        "summary": route.summary,
        "description": f"Least role: {role_for(route)}.",
        "tags": [route.path.split("/")[1].partition(".")[0]],
        "parameters": [
            *_parameters(components.pop(inputs.path.__name__), "path"),
            *_parameters(components.pop(inputs.query.__name__), "query"),
        ],
        "responses": {str(route.status): success}
        | {status: {"$ref": f"#/components/responses/{status}"} for status in _PROBLEMS},
    }
    body = components.pop(inputs.body.__name__)
    if route.upload:
        binary = {"schema": {"type": "string", "format": "binary"}}
        operation["requestBody"] = {"required": True, "content": {route.upload.media_type: binary}}
    elif body["properties"]:
        content = {_JSON: {"schema": _without_null_defaults(body)}}
        operation["requestBody"] = {"required": bool(body["required"]), "content": content}
    return operation


def _parameters(struct: Schema, place: str) -> list[Schema]:
    return [
        {"name": name, "in": place, "required": name in struct["required"], "schema": schema}
        for name, schema in _without_null_defaults(struct)["properties"].items()
    ]


def _without_null_defaults(struct: Schema) -> Schema:
    """There, None only means that the field was left out."""
    for schema in struct["properties"].values():
        if schema.get("default", ...) is None:
            del schema["default"]
    return struct
