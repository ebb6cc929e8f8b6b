"""Each person's faces, held out of memory once there are many."""

import os
import tempfile
import weakref
from collections import UserDict
from typing import Any

from calibration.photos.packing import pack, unpack
from edge.recognition.enrolment.figures import Figure

_BYTES_IN_MEMORY = 32 << 20


class Spool(UserDict[str, Any]):
    """`data` holds each one's place in a private file, which goes when the process does."""

    def __init__(self) -> None:
        super().__init__()
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def __setitem__(self, person: str, figures: list[Figure]) -> None:
        self.data[person] = self._file.seek(0, os.SEEK_END), self._file.write(pack(figures))

    def __getitem__(self, person: str) -> list[Figure]:
        start, size = self.data[person]
        self._file.seek(start)
        return unpack(self._file.read(size), list[Figure])
