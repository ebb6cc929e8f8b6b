"""Uploads hold faces, and the service's temporary folder is a small RAM disk."""

import io
import os
from contextlib import ExitStack
from functools import cached_property
from typing import IO, Any

from flask import Request, abort, request

from edge.interfaces.web.site import site
from edge.recognition.bundle.archive import MAX_BYTES
from edge.service.face_jobs import MAX_UPLOADED_BYTES
from edge.system.errors import FacelatchError
from edge.system.private import scratch_file
from edge.system.text import printable

SPOOL = "upload-"
FORM_LIMIT = 64 << 10
_CHECKED_AT = 1 << 20
UPLOAD_LIMITS = {
    "faces.save": MAX_UPLOADED_BYTES,
    "system.install": MAX_BYTES,
    "system.restore": 2 << 30,
}


class _BackupFile(io.BufferedRandom):
    """Refuses a large file that is no backup, before the card has to take the rest of it."""

    def write(self, data: Any) -> int:
        if self.tell() <= _CHECKED_AT < self.tell() + len(data):
            from edge.store.encryption import check_could_be_backup  # it loads cryptography

            check_could_be_backup(os.pread(self.fileno(), 64, 0))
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
        kind = _BackupFile if self.endpoint == "system.restore" else io.BufferedRandom
        return self._spools.enter_context(kind(io.FileIO(path, "w+")))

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
