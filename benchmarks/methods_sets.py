"""The pictures on which the methods' open settings are chosen. Neither ORL nor Yale is here."""

from pathlib import Path

import cv2
import numpy as np

from calibration.compare.pictures import Pictures, subject
from calibration.evaluation.collection import open_collection
from edge.recognition.arrays import Pixels
from edge.recognition.camera.files import read_frames
from edge.recognition.detection.align import warp
from edge.recognition.detection.detect import Detector

_SETS = "caltech", "lfw"
_PEOPLE = 40
_PHOTOS_EACH = 10
_LEAST_EACH = 8
_ROWS, _COLUMNS = 112, 92
_FACE_WIDTH = 76


def development_sets(data: Path, detector: Detector) -> dict[str, Pictures]:
    """Framed as ORL is: the whole head, by its box alone, and as loosely as by hand."""
    return {name: _heads(data / name, detector) for name in _SETS}


def _heads(folder: Path, detector: Detector) -> Pictures:
    files = open_collection(folder).files
    names = [name for name, own in files.items() if len(own) >= _LEAST_EACH][:_PEOPLE]
    random = np.random.default_rng(0)
    found = [
        (person, head)
        for person, name in enumerate(names)
        for path in files[name][:_PHOTOS_EACH]
        if (head := _head(next(read_frames(path)).pixels, detector, random)) is not None
    ]
    people, heads = zip(*found, strict=True)
    return Pictures(np.array(heads, np.float32), np.array(people), names)


def _head(pixels: Pixels, detector: Detector, random: np.random.Generator) -> Pixels | None:
    if (face := subject(pixels, detector)) is None:
        return None
    zoom = _FACE_WIDTH / face.width * random.normal(1, 0.04)
    middle = random.normal((_COLUMNS / 2, _ROWS * 0.54), 2.5)
    framing = np.column_stack([zoom * np.eye(2), middle - zoom * face.centre])
    head = warp(pixels, framing, _ROWS, cv2.BORDER_REPLICATE)[:, :_COLUMNS]
    return cv2.cvtColor(head, cv2.COLOR_BGR2GRAY)
