"""The journal: filters, pages, snapshots and exports."""

from collections.abc import Generator

from flask import Blueprint, abort, render_template, request
from msgspec.structs import replace
from werkzeug import Response

from edge.interfaces import journal_export as export
from edge.interfaces.client.connection import Client
from edge.interfaces.client.pages import pages
from edge.interfaces.web.replies import download, picture
from edge.interfaces.web.site import site
from edge.interfaces.web.wording import explain
from edge.service.messages.door import GetStatus, Status
from edge.service.messages.history import Log, ReadLog
from edge.store.entries import BEGINNING, Entry, Query
from edge.system.errors import FacelatchError

routes = Blueprint("journal", __name__)

PER_PAGE = 50
_RECENT = 8
_FILTERS = ("person", "kind", "since", "until")
_KINDS = {
    "": "Everything",
    "unlock,deny": "Entries and refusals",
    "unlock": "Entries",
    "deny": "Refusals",
    "door,lock,bolt": "Door and lock",
    "doorbell": "Doorbell",
    "alarm,clear,fault": "Alarms and faults",
    "change,mode": "Changes and sign-ins",
}
_FORMATS = {
    "csv": (export.CSV_HEADER, export.as_csv, "text/csv"),
    "jsonl": ("", export.as_json, "application/jsonl"),
}


@routes.get("/journal")
def page() -> tuple[str, int]:
    wanted, before, after = _filtered(), _id("before"), _id("after")
    query = replace(wanted.query, before=before, after=after, limit=PER_PAGE + 1)
    try:
        found, problem = site.door.ask(replace(wanted, query=query), Log).entries, None
    except FacelatchError as error:
        found, problem = [], explain(error)
    has_more, going_back = len(found) > PER_PAGE, after is None
    html = render_template(
        "journal.html",
        entries=(found[-PER_PAGE:] if going_back else found[:PER_PAGE])[::-1],
        has_older=has_more or not going_back,
        has_newer=before is not None if going_back else has_more,
        filters={key: value for key in _FILTERS if (value := request.args.get(key))},
        kinds=_KINDS,
        problem=problem,
        alarms=site.door.ask(GetStatus(), Status).alarms,
    )
    return html, 400 if problem else 200


@routes.get("/journal/snapshot")
def snapshot() -> Response:
    entry = _id("id")
    if entry is None:
        abort(404)
    only = Query(after=entry - 1, before=entry + 1, pictures=True)
    found = site.door.ask(ReadLog(only), Log).entries
    return picture(found[0].picture) if found and found[0].picture else abort(404)


@routes.get("/journal.<any(csv, jsonl):form>")
def exported(form: str) -> Response:
    header, write, kind = _FORMATS[form]

    def chunks(door: Client, wanted: ReadLog, text: str) -> Generator[bytes, None, None]:
        for log in pages(door, wanted):
            yield (text + write(log.entries, log.time_zone)).encode()
            text = ""

    response = download(chunks(site.door, _filtered(), header), f"journal.{form}", kind)
    site.note("journal exported")
    return response


def recent(query: Query) -> list[Entry]:
    """Newest first. A broken journal has its alarm, and must keep no control out of reach."""
    try:
        return site.door.ask(ReadLog(replace(query, limit=_RECENT)), Log).entries[::-1]
    except FacelatchError:
        return []


def _filtered() -> ReadLog:
    person, kinds, since, until = (request.args.get(key) or None for key in _FILTERS)
    return ReadLog(Query(person, tuple(kinds.split(",")) if kinds else ()), since, until)


def _id(key: str) -> int | None:
    entry = request.args.get(key, type=int)
    return entry if entry is None or abs(entry) < -BEGINNING else abort(400)
