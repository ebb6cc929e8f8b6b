"""Importing and exporting people, and a person's archive."""

import io
from typing import IO

import msgspec

from edge.domain.imports.review import Widening
from edge.domain.roles import Role
from edge.interfaces.client import spreadsheets
from edge.interfaces.client.connection import Client
from edge.interfaces.client.person_archive import write_archive
from edge.interfaces.spreadsheets.dates import DateOrder
from edge.service.messages.base import Request
from edge.service.messages.person_data import WritePersonData
from edge.service.messages.spreadsheets import ExportPeople, ImportPeople, RowChange


class ImportFile(Request, frozen=True):
    least_role = Role.MANAGER

    dry_run: bool = False
    """Change nothing, and say what would happen."""
    widen_access: bool = False
    """Without it, whatever would widen access is listed and left out."""
    revision: str | None = None
    """A dry run's. Unless the import would still do just that, it is refused."""
    sheet: str | None = None
    """Its name, if several sheets list people."""
    dates: DateOrder | None = None
    """How to read a date such as 03/04/2040."""


class ImportOutcome(msgspec.Struct):
    changes: list[RowChange]
    unchanged: int
    absent: int
    widenings: list[Widening]
    withheld: bool
    locked_out: list[str]
    notes: list[str]
    revision: str


def import_file(door: Client, request: ImportFile, file: IO[bytes]) -> ImportOutcome:
    sheet = spreadsheets.open_sheet(file, "that file", request.sheet, request.dates)
    wanted = ImportPeople(request.dry_run, request.widen_access, request.revision)
    found = spreadsheets.import_people(door, sheet, wanted)
    return ImportOutcome(
        changes=found.changes,
        unchanged=found.unchanged,
        absent=found.absent,
        widenings=found.review.widenings,
        withheld=found.review.withheld,
        locked_out=found.review.locked_out,
        notes=found.notes,
        revision=found.revision,
    )


def export(door: Client, request: ExportPeople) -> bytes:
    return spreadsheets.export_people(door)


def archive(door: Client, request: WritePersonData) -> bytes:
    write_archive(door, request.name, content := io.BytesIO())
    return content.getvalue()
