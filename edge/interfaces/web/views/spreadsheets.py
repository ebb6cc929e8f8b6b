"""People to and from a spreadsheet, and one person's data as an archive."""

import io
from collections.abc import Sized

from flask import Blueprint, abort, render_template, request, url_for
from werkzeug import Response

from edge.interfaces.client.person_archive import write_archive
from edge.interfaces.client.spreadsheets import export_people, import_people, open_sheet
from edge.interfaces.spreadsheets.dates import DateOrder
from edge.interfaces.spreadsheets.wording import sections, summary
from edge.interfaces.web.replies import Caution, done, download, questioned
from edge.interfaces.web.site import site
from edge.interfaces.web.uploads import uploaded
from edge.service.messages.spreadsheets import Imported, ImportPeople

routes = Blueprint("spreadsheets", __name__)


@routes.get("/spreadsheet")
def page() -> str:
    return render_template("spreadsheet.html")


@routes.post("/spreadsheet")
def import_file() -> Response:
    """It is sent twice. The second time, it applies exactly what the first one listed."""
    name, file = uploaded("file")[0]
    dates = request.form.get("dates", "")
    if dates and dates not in set(DateOrder):
        abort(400)
    sheet = open_sheet(file, name, request.form.get("sheet"), DateOrder(dates) if dates else None)
    seen = request.form.get("confirmed")
    imported = import_people(site.door, sheet, ImportPeople(seen is None, widen=True, seen=seen))
    if seen is not None:
        return done(url_for("people.everyone"), f"Imported. {summary(imported)}")
    # A terminal shows the end of a long list, and the page its start.
    found = reversed(sections(imported).items())
    parts = ["\n".join([heading, *lines]) for heading, lines in found]
    if not imported.changes:
        notice = f"There is nothing to change. {summary(imported)}"
        return done(url_for(".page"), notice, *map(Caution, parts))
    offer = "Import this, and widen access" if imported.review.widenings else "Import this"
    return questioned("\n\n".join([_overview(imported), *parts]), offer, [imported.revision])


@routes.get("/people.csv")
def export() -> Response:
    return _file(export_people(site.door), "people.csv", "text/csv")


@routes.get("/person/archive.zip")
def archive() -> Response:
    content = io.BytesIO()
    subject = write_archive(site.door, request.args["name"], content)
    return _file(content.getvalue(), f"{subject.person.id}.zip", "application/zip")


def _overview(imported: Imported) -> str:
    """The lists scroll, so their top says what is further down."""
    counts: dict[str, Sized] = {
        "Changes that widen access": imported.review.widenings,
        "People left with no way in": imported.review.locked_out,
        "Notes": imported.notes,
    }
    below = (f"{what}: {len(lines):,}." for what, lines in counts.items() if lines)
    return " ".join(["Nothing is changed yet.", summary(imported), *below])


def _file(content: bytes, name: str, kind: str) -> Response:
    return download((chunk for chunk in [content]), name, kind)
