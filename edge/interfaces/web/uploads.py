"""Uploads hold faces, and the service's temporary folder is a small RAM disk."""

import io
import os
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any

from flask import Request, abort, request

from edge.domain import invitations
from edge.interfaces.spreadsheets import table
from edge.interfaces.web.site import site
from edge.recognition.bundle.archive import MAX_BYTES, check_bundle_start
from edge.service.face_jobs import MAX_UPLOADED_BYTES
from edge.system.errors import FacelatchError
from edge.system.private import scratch_file
from edge.system.text import printable

SPOOL = "upload-"
FORM_LIMIT = 64 << 10
_CHECKED_AT = 1 << 20
UPLOAD_LIMITS = {
    "faces.save": MAX_UPLOADED_BYTES,
    "teaching.teach_photos": MAX_UPLOADED_BYTES,
    "guest.send": invitations.MOST_BYTES + FORM_LIMIT,
    "spreadsheets.import_file": table.MAX_BYTES,
    "system.install": MAX_BYTES,
    "system.restore": 2 << 30,
}


def _check_backup_start(start: bytes) -> None:
    from edge.store.encryption import check_could_be_backup  # it loads cryptography

    check_could_be_backup(start)


_START_CHECKS: dict[str | None, Callable[[bytes], None]] = {
    "system.install": partial(check_bundle_start, name="that file"),
    "system.restore": _check_backup_start,
}


class _Spool(io.BufferedRandom):
    """Refuses a large file of the wrong kind, before the card has to take the rest of it."""

    def __init__(self, path: Path, check_start: Callable[[bytes], None] | None) -> None:
        super().__init__(io.FileIO(path, "w+"))
        self._check_start = check_start

    def write(self, data: Any) -> int:
        if self._check_start and self.tell() <= _CHECKED_AT < self.tell() + len(data):
            self._check_start(os.pread(self.fileno(), 64, 0))
        return super().write(data)


class SpoolingRequest(Request):
    """Keeps each file privately in the state directory, and shreds it afterwards."""

    @cached_property
    def _spools(self) -> ExitStack:
        return ExitStack()

    def _get_file_stream(self, *_: Any, **__: Any) -> IO[bytes]:
        if self.endpoint not in UPLOAD_LIMITS:
            abort(400, "That form takes no file.")
        path = self._spools.enter_context(scratch_file(site.places.state, SPOOL))
        return self._spools.enter_context(_Spool(path, _START_CHECKS.get(self.endpoint)))

    def close(self) -> None:
        with self._spools:
            super().close()


def uploaded(field: str) -> list[tuple[str, IO[bytes]]]:
    """At least one file, each with a name that is only for showing."""
    files = request.files.getlist(field)
    found = [(printable(file.filename)[-100:], file.stream) for file in files if file.filename]
    if not found:
        raise FacelatchError("choose a file first.")
    return found
