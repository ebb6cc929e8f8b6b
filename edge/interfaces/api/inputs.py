"""A route's path, query and body as three structs, and the way from those to its request."""

import ast
import inspect
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from types import NoneType, UnionType
from typing import Annotated, Any, NamedTuple, Union, get_args, get_origin

import msgspec
from msgspec import NODEFAULT, Meta, Struct

from edge.domain.accounts import Secret
from edge.domain.changes import LONGEST_REASON
from edge.interfaces.api.route import Route
from edge.interfaces.client.passwords import LONGEST, SHORTEST, new_password
from edge.service.messages.base import Request

_PASSWORD = Annotated[
    str, Meta(min_length=SHORTEST, max_length=LONGEST, extra_json_schema={"format": "password"})
]
_REASON = Annotated[str, Meta(max_length=LONGEST_REASON, description="Why, for the audit trail.")]


class _Field(NamedTuple):
    name: str
    type: Any
    default: Any
    inside: str | None = None
    """The request's field that holds it, if that is spread out."""


@dataclass(frozen=True)
class Inputs:
    path: type[Struct]
    query: type[Struct]
    body: type[Struct]
    fields: list[_Field]


@cache
def inputs_of(route: Route) -> Inputs:
    fields = [f for f in _fields(route) if f.name not in route.hidden]
    fields = [f._replace(default=route.defaults.get(f.name, f.default)) for f in fields]
    path = [f._replace(default=NODEFAULT) for f in fields if f.name in route.path_fields]
    rest = [f for f in fields if f.name not in route.path_fields]
    query, body = ([], rest) if route.takes_json else (rest, [])
    if route.changes:
        query = [*query, _Field("reason", _REASON, None)]
    name = route.name.title().replace("_", "")
    return Inputs(
        _struct(f"{name}Path", [f._replace(type=_never_null(f.type)) for f in path]),
        _struct(f"{name}Query", [f._replace(type=_never_null(f.type)) for f in query]),
        _struct(f"{name}Body", body),
        fields,
    )


def request_from(route: Route, values: Mapping[str, Any]) -> Request:
    arguments = dict(route.fixed)
    for outer in msgspec.structs.fields(route.request):
        if _is_spread(outer.type) and outer.name not in arguments:
            inner = (f.name for f in inputs_of(route).fields if f.inside == outer.name)
            arguments[outer.name] = outer.type(**{name: values[name] for name in inner})
        elif outer.name in values and outer.name not in arguments:
            value = values[outer.name]
            if _is_password(outer.type) and value is not None:
                value = new_password(value, value, values.get("name", ""))
            arguments[outer.name] = value
    return route.request(**arguments)


def described(struct: type[Struct], name: str, kind: Any) -> Any:
    """`kind`, with the docstring that follows that field in the struct's source."""
    note = _field_notes(struct).get(name)
    return Annotated[kind, Meta(description=note)] if note else kind


def _fields(route: Route) -> Iterator[_Field]:
    own = [f for f in msgspec.structs.fields(route.request) if f.name not in route.fixed]
    for outer in own:
        if _is_spread(outer.type):
            for inner in msgspec.structs.fields(outer.type):
                if inner.name not in route.request.__struct_fields__:
                    kind = described(outer.type, inner.name, inner.type)
                    yield _Field(inner.name, kind, inner.default, outer.name)
        else:
            kind = _PASSWORD if _is_password(outer.type) else outer.type
            yield _Field(outer.name, described(route.request, outer.name, kind), outer.default)


def _struct(name: str, fields: list[_Field]) -> type[Struct]:
    columns = [(f.name, f.type, f.default) for f in fields]
    return msgspec.defstruct(name, columns, kw_only=True, forbid_unknown_fields=True)


def _is_password(kind: Any) -> bool:
    return Secret in (kind, *get_args(kind))


def _is_spread(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Struct) and kind is not Secret


def _never_null(kind: Any) -> Any:
    """A URL has no way to write None."""
    if get_origin(kind) is Annotated:
        inner, *notes = get_args(kind)
        return Annotated[(_never_null(inner), *notes)]
    if get_origin(kind) in (Union, UnionType):
        [kind] = (each for each in get_args(kind) if each is not NoneType)
    return kind


@cache
def _field_notes(struct: type[Struct]) -> dict[str, str]:
    notes: dict[str, str] = {}
    for each in reversed(struct.__mro__[: struct.__mro__.index(Struct)]):
        [definition] = ast.parse(inspect.getsource(each)).body
        for pair in pairwise(getattr(definition, "body", ())):
            match pair:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(note))):
                    notes[name] = " ".join(note.split())
    return notes
