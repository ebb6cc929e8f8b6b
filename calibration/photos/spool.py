"""Each person's faces, held out of memory once there are many."""

import os
import tempfile
import weakref
from collections.abc import Iterator, MutableMapping

from calibration.photos.packing import pack, unpack
from edge.recognition.enrolment.figures import Figure

_BYTES_IN_MEMORY = 32 << 20


class Spool(MutableMapping[str, list[Figure]]):
    """Every look-up makes a fresh copy. The file is private, and goes when the process does."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._places: dict[str, tuple[int, int]] = {}

    def __setitem__(self, person: str, figures: list[Figure]) -> None:
        self._places[person] = self._file.seek(0, os.SEEK_END), self._file.write(pack(figures))

    def __getitem__(self, person: str) -> list[Figure]:
        start, size = self._places[person]
        self._file.seek(start)
        return unpack(self._file.read(size), list[Figure])

    def __delitem__(self, person: str) -> None:
        del self._places[person]

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)
