"""face_recognition on the same draws, by its own rule: the nearest enrolled photo."""

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from calibration.evaluation.draws import Draw
from calibration.photos.album import Album
from edge.recognition.arrays import Floats

TOLERANCE = 0.6
"""Its default."""

_WORKER = Path(__file__).with_name("rival_worker.py")


class Rival:
    def __init__(self, python: Path, album: Album, cache: Path) -> None:
        """`python` has face_recognition installed. `cache` is made if it lacks any photo."""
        paths = [str(path.resolve()) for own in album.files.values() for path in own]
        if not (cache.exists() and set(paths) <= set(np.load(cache)["paths"])):
            subprocess.run([python, _WORKER, cache], input=json.dumps(paths), text=True, check=True)
        with np.load(cache) as stored:
            self._row = {path: row for row, path in enumerate(stored["paths"])}
            self._distances = np.nan_to_num(stored["distances"], nan=np.inf)

    def scores(self, draw: Draw, visits: Sequence[Path]) -> Floats:
        """(visits, residents): minus the distance, which is infinite where it found no face."""
        distances = self._distances[self._rows(visits)]
        return -np.column_stack([distances[:, self._rows(own)].min(1) for own in draw.values()])

    def _rows(self, paths: Sequence[Path]) -> list[int]:
        return [self._row[str(path.resolve())] for path in paths]
