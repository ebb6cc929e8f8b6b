"""The shapes that the API answers with, where they differ from the service's."""

from functools import cache
from typing import Any

import msgspec

from edge.interfaces.api.inputs import described
from edge.interfaces.client.connection import Client
from edge.service.messages.base import Request
from edge.service.messages.groups import GroupListing
from edge.service.messages.people import Listing
from edge.store.entries import Entry


def _without(name: str, struct: type[msgspec.Struct], *left_out: str) -> Any:
    """The service's answer can be decoded straight into this, which skips the other fields."""
    kept = (f for f in msgspec.structs.fields(struct) if f.name not in left_out)
    return msgspec.defstruct(name, [(f.name, described(struct, f.name, f.type)) for f in kept])


def _page(name: str, item: Any, cursor: Any) -> Any:
    return msgspec.defstruct(name, [("items", list[item]), ("next", cursor | None)])


# A revision serves only the page's forms.
Person = _without("Person", Listing, "revision")
Group = _without("Group", GroupListing, "revision")
JournalEntry = _without("JournalEntry", Entry, "picture")
PersonPage = _page("PersonPage", Person, str)
JournalPage = _page("JournalPage", JournalEntry, int)
NewPin = msgspec.defstruct("NewPin", [("person", Person), ("pin", str)])


class Count(msgspec.Struct):
    people: int


def only(kind: Any) -> Any:
    """For a request that is answered with a list of one."""
    return lambda door, request: door.ask(request, list[kind])[0]


@cache
def list_of(kind: Any) -> Any:
    """Shaped like a page, but always whole."""
    name = f"{kind.__name__[0].upper()}{kind.__name__[1:]}List"
    return msgspec.defstruct(name, [("items", list[kind]), ("next", None)])


def every(kind: Any) -> Any:
    return lambda door, request: list_of(kind)(door.ask(request, list[kind]), None)


def count(door: Client, request: Request) -> Count:
    return Count(door.ask(request, int))
