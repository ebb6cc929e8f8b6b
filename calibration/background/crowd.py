"""The people that the background is learnt from: half of LFW, through every imitation camera."""

import os
import zlib
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import numpy as np

from calibration import console
from calibration.background.cameras import Camera
from calibration.photos.album import open_album
from calibration.subpattern import Labels
from edge.arrays import Pixels
from edge.camera.files import read_frames
from edge.faces.detect import Detector
from edge.faces.face import Face
from edge.visit.verdict import Reason

Measured = TypeVar("Measured")


def is_background(person: str) -> bool:
    """These people shape the statistics, so no figure is ever reported on them."""
    return zlib.crc32(person.encode()) % 2 == 0


def central_face(detector: Detector, pixels: Pixels) -> Face | None:
    """In LFW the named person is the one at the centre."""
    height, width = pixels.shape[:2]

    def offset(face: Face) -> float:
        return float(np.hypot(*(face.centre - (width / 2, height / 2))) / width)

    central = [face for face in detector.find(pixels, 0.1 * width) if offset(face) < 0.2]
    return min(central, key=offset, default=None)


def photograph(
    lfw: Path,
    detector: Detector,
    cameras: Collection[Camera],
    measure: Callable[[Pixels, Face], Measured | Reason],
) -> tuple[list[list[Measured]], Labels]:
    """Measurements by camera and photo, and who is in each photo. A photo that is unusable
    through any camera is dropped from all."""
    albums = [paths for name, paths in open_album(lfw).files.items() if is_background(name)]
    photos = [(person, path) for person, paths in enumerate(albums) for path in paths]

    def through_cameras(index: int) -> list[Measured]:
        advance()
        photo = next(read_frames(photos[index][1])).pixels
        if (original := central_face(detector, photo)) is None:
            return []
        random = np.random.default_rng(index)
        shots = [camera.shoot(photo, original, random) for camera in cameras]
        found = [measure(shot, face) for shot in shots if (face := central_face(detector, shot))]
        return [result for result in found if not isinstance(result, Reason)]

    with (
        console.progress("Photographing", len(photos)) as advance,
        ThreadPoolExecutor(os.cpu_count()) as pool,
    ):
        rows = list(pool.map(through_cameras, range(len(photos))))
    whole = [index for index, row in enumerate(rows) if len(row) == len(cameras)]
    by_camera = [[rows[index][camera] for index in whole] for camera in range(len(cameras))]
    return by_camera, np.array([photos[index][0] for index in whole])
