"""Requests about bundles and backups."""

import msgspec

from edge.domain.imports.review import Review
from edge.domain.rules import Mode
from edge.service.messages.base import Request
from edge.service.messages.people import Listing


class Install(Request, frozen=True):
    """Comes with the bundle's file."""

    file_name: str
    preview: bool = False
    """Change nothing, and say what would happen."""
    approval: str | None = None
    """Of what it widens: a `Review.approval`, or `APPROVE_ALL`."""


class Installed(msgspec.Struct, frozen=True):
    faces: int
    review: Review
    waiting: list[str]
    forgotten: int
    """How many of the bundle's people were left out."""
    ambiguous: list[str]
    """Names in the bundle that are left out, because several people here have them."""
    reused: list[str]
    """Those whose face in the bundle may be that of a forgotten namesake."""
    dropped: list[str]
    """Those who are no longer in the bundle, but still have a card or a PIN."""
    own_face: list[str]
    """Those in the bundle who keep the face that was taken at this door."""
    lost_face: list[str]
    """Those whose portraits are damaged."""


class WriteBackup(Request, frozen=True):
    """Comes with a pipe to write to. The answer is what the backup lacks, if anything."""


class Restore(Request, frozen=True):
    """Comes with a pipe to read from."""

    preview: bool = False
    approval: str | None = None
    """Both as in `Install`."""


class Restored(msgspec.Struct, frozen=True):
    people: list[Listing]
    review: Review
    mode: Mode
    hold_schedule: str | None
    time_zone: str | None
    """The door's, afterwards."""
    backup_time_zone: str | None
    settings: bytes | None
