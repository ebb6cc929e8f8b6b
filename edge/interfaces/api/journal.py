"""The journal: a page, a snapshot, and the live stream."""

import threading
from collections.abc import Generator
from typing import Any

import msgspec
from flask import abort
from flask import request as http

from edge.domain.roles import Role
from edge.interfaces.api.answers import JournalEntry, JournalPage
from edge.interfaces.api.problems import problem_of
from edge.interfaces.client.connection import Client
from edge.service.messages.base import Request
from edge.service.messages.history import GetEvents, Log, News, ReadLog
from edge.store.entries import BEGINNING, KINDS, Entry, Id, Query
from edge.system.errors import FacelatchError

MOST_STREAMS = 8  # each holds a thread here, and another in the door
_STREAMS = threading.Semaphore(MOST_STREAMS)
_BATCH = 200


class Snapshot(Request, frozen=True):
    least_role = Role.MANAGER

    id: Id


class Follow(Request, frozen=True):
    least_role = Role.VIEWER

    after: Id | None = None
    """Start with the entries after this id. The header Last-Event-ID overrides it."""


def page(door: Client, request: ReadLog) -> Any:
    query = request.query
    if unknown := set(query.kinds) - set(KINDS):
        raise FacelatchError(f"no kind is called {min(unknown)!r}. Choose from {', '.join(KINDS)}.")
    found = door.ask(request, Log).entries
    if query.after is None:
        found.reverse()
    following = found[-1].id if len(found) == query.limit else None
    return JournalPage(list(map(_public, found)), following)


def snapshot(door: Client, request: Snapshot) -> bytes:
    only = Query(after=max(request.id - 1, BEGINNING), limit=1, pictures=True)
    pictures = {entry.id: entry.picture for entry in door.ask(ReadLog(only), Log).entries}
    return pictures.get(request.id) or abort(404, "that entry has no snapshot.")


def stream(door: Client, request: Follow) -> Generator[bytes, None, None]:
    """The live events only wake it. What it sends comes from the journal, which the door checks
    the token for each time."""
    after = http.headers.get("Last-Event-ID", request.after, int)
    if not _STREAMS.acquire(blocking=False):
        abort(429, f"at most {MOST_STREAMS} streams can be open.")
    try:
        seen = door.ask(GetEvents(), News).latest
        newest = max((e.id or 0 for e in door.ask(ReadLog(Query(limit=1)), Log).entries), default=0)
        yield b": open\n\n"
        try:
            # An id beyond the newest is from a journal that has since started afresh.
            yield from _events(door, seen, newest if after is None else min(after, newest))
        except FacelatchError as error:
            yield b"event: error\ndata: %s\n\n" % msgspec.json.encode(problem_of(error)[0])
    finally:
        _STREAMS.release()


def _events(door: Client, seen: int, after: int) -> Generator[bytes, None, None]:
    while True:
        found = door.ask(ReadLog(Query(after=max(after, BEGINNING), limit=_BATCH)), Log).entries
        # With nothing to send, a comment finds out whether the client has left.
        yield b"".join(map(_event, found)) or b":\n\n"
        if found:
            after = found[-1].id or 0
        if len(found) < _BATCH:
            seen = door.ask(GetEvents(seen), News).latest


def _event(entry: Entry) -> bytes:
    return b"id: %d\ndata: %s\n\n" % (entry.id or 0, msgspec.json.encode(_public(entry)))


def _public(entry: Entry) -> Any:
    return msgspec.convert(entry, JournalEntry, from_attributes=True)
