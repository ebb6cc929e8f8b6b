"""Requests about people as the rows of a spreadsheet."""

import msgspec

from edge.domain.imports.review import Review
from edge.domain.imports.rows import Problem, Row
from edge.domain.roles import Role
from edge.service.messages.base import Request
from edge.system.errors import FacelatchError


class StalePreviewError(FacelatchError):
    def __str__(self) -> str:
        return "the door or the file has changed since the preview. Nothing was changed: try again."


class ExportPeople(Request, frozen=True):
    """The answer is a list of `ExportedRow`, in the order of their names and without codes."""

    least_role = Role.MANAGER


class ExportedRow(msgspec.Struct, frozen=True, gc=False):
    person_id: str
    row: Row


class ImportPeople(Request, frozen=True):
    """Comes with a pipe to read from, with one `Row` on each line."""

    least_role = Role.MANAGER

    preview: bool = False
    """Change nothing, and say what would happen."""
    widen: bool = False
    """Without it, whatever would widen access is left out."""
    seen: str | None = None
    """A preview's `revision`. Unless the import would still do just that, it is refused."""


class CellChange(msgspec.Struct, frozen=True, gc=False):
    column: str
    """Or "hours", for their own and their groups' together."""
    before: str
    after: str


class RowChange(msgspec.Struct, frozen=True, gc=False):
    row: int
    name: str
    person_id: str | None
    """None for someone who is added."""
    cells: tuple[CellChange, ...]


class Imported(msgspec.Struct, frozen=True):
    changes: list[RowChange]
    unchanged: int
    absent: int
    """How many people at the door have no row. They stay as they are."""
    notes: list[str]
    review: Review
    revision: str


class ImportAnswer(msgspec.Struct, frozen=True):
    imported: Imported | None
    problems: list[Problem]
    """With any, nothing was changed."""
