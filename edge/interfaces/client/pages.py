"""Reading a long stretch of the journal, a page at a time."""

from collections.abc import Iterator

from msgspec.structs import replace

from edge.interfaces.client.connection import Client
from edge.service.messages.history import Log, ReadLog
from edge.store.entries import BEGINNING, PAGE


def pages(door: Client, request: ReadLog, last: int | None = None) -> Iterator[Log]:
    """Oldest first: everything that the request finds, or only the `last` so many."""

    def read(**place: int | None) -> Log:
        return door.ask(replace(request, query=replace(request.query, **place)), Log)

    if last is not None and last <= PAGE:
        yield read(limit=last)
        return
    after = BEGINNING if request.query.after is None else request.query.after
    before = None
    while last and (earlier := read(before=before, limit=min(last, PAGE)).entries):
        before, last = earlier[0].id or 0, last - len(earlier)
        after = before - 1
    while True:
        yield (page := read(after=after, limit=PAGE))
        if len(page.entries) < PAGE:
            return
        after = page.entries[-1].id or 0
