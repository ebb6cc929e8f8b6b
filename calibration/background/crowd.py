"""The people that the background is learnt from: half of LFW, through every imitation camera."""

import os
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from calibration import console
from calibration.background.cameras import CAMERAS
from calibration.background.learn import Crowd
from calibration.photos.album import open_album
from edge.arrays import Pixels
from edge.bundle.contents import Networks
from edge.camera.files import read_frames
from edge.faces.detect import Detector
from edge.faces.face import Face
from edge.match.sample import Sampler, Samples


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


def photograph_crowd(lfw: Path, networks: Networks) -> Crowd:
    """Keeps the photos that are usable through every camera."""
    detector, sample = Detector(networks.detector), Sampler(networks.verifier)
    albums = [paths for name, paths in open_album(lfw).files.items() if is_background(name)]
    photos = [(person, path) for person, paths in enumerate(albums) for path in paths]

    def through_cameras(index: int) -> list[Samples]:
        advance()
        photo = next(read_frames(photos[index][1])).pixels
        original = central_face(detector, photo)
        random = np.random.default_rng(index)
        row = []
        for camera in CAMERAS.values() if original else ():
            shot = camera.shoot(photo, original, random)  # type: ignore[arg-type]
            face = central_face(detector, shot)
            if face and isinstance(result := sample(shot, face), Samples):
                row.append(result)
        return row

    with (
        console.progress("Photographing", len(photos)) as advance,
        ThreadPoolExecutor(os.cpu_count()) as pool,
    ):
        rows = list(pool.map(through_cameras, range(len(photos))))
    whole = [index for index, row in enumerate(rows) if len(row) == len(CAMERAS)]
    by_camera = [Samples.join(column) for column in zip(*(rows[i] for i in whole), strict=True)]
    return Crowd(by_camera, np.array([photos[index][0] for index in whole]))
