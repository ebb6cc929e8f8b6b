"""Photographing many people through the imitation cameras."""

import zlib
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from calibration.background.cameras import Camera
from calibration.parallel import read_each
from calibration.photos.album import open_album
from calibration.subpattern import Labels
from edge.domain.verdict import Reason
from edge.recognition.arrays import Floats, Pixels
from edge.recognition.camera.files import read_frames
from edge.recognition.detection.align import warp
from edge.recognition.detection.detect import Detector
from edge.recognition.detection.face import Face
from edge.recognition.features.sample import Samples

Measured = TypeVar("Measured")

_PORTRAIT_SIDE = 250  # as in LFW, with a face about 95 pixels wide


@dataclass(frozen=True)
class Shots(Generic[Measured]):
    by_camera: list[list[Measured]]
    people: Labels
    paths: list[Path]
    left_out: dict[Path, str]


class Crowd(NamedTuple):
    """The same photos through every camera. The first camera leaves them as taken."""

    by_camera: list[Samples]
    people: Labels

    def of_photos(self, photos: Labels) -> "Crowd":
        return Crowd([samples.take(photos) for samples in self.by_camera], self.people[photos])


def first_photos(own: NDArray[np.bool_], count: int) -> Floats:
    """Template weights that enrol each person, a row of `own`, on their first few photos."""
    enrolled = own & (own.cumsum(axis=1) <= count)
    weights: Floats = enrolled / enrolled.sum(axis=1, keepdims=True, dtype=np.float32)
    return weights


def is_background(person: str) -> bool:
    """These people of LFW shape the shipped statistics, so no figure is reported on them."""
    return zlib.crc32(person.encode()) % 2 == 0


def background_albums(lfw: Path) -> list[list[Path]]:
    return [paths for name, paths in open_album(lfw).files.items() if is_background(name)]


def central_face(detector: Detector, pixels: Pixels) -> Face | None:
    """In LFW the named person is the one at the centre."""
    height, width = pixels.shape[:2]

    def offset(face: Face) -> float:
        return float(np.hypot(*(face.centre - (width / 2, height / 2))) / width)

    central = [face for face in detector.find(pixels, 0.1 * width) if offset(face) < 0.2]
    return min(central, key=offset, default=None)


def photograph(
    albums: list[list[Path]],
    detector: Detector,
    cameras: Collection[Camera],
    measure: Callable[[Pixels, Face], Measured | Reason],
) -> Shots[Measured]:
    """A photo that is unusable through any camera is dropped from all."""
    photos = [(person, path) for person, paths in enumerate(albums) for path in paths]

    def through_cameras(index: int) -> list[Measured] | str:
        portrait = _portrait(detector, next(read_frames(photos[index][1])).pixels)
        random = np.random.default_rng(index)
        shots = [camera.shoot(*portrait, random) for camera in cameras] if portrait else []
        found = [measure(shot, face) for shot in shots if (face := central_face(detector, shot))]
        usable = [result for result in found if not isinstance(result, Reason)]
        return usable if len(usable) == len(cameras) else "no usable face"

    results = read_each("Measuring strangers", range(len(photos)), through_cameras)
    rows = list(zip(photos, results, strict=True))
    whole = [(*photo, row) for photo, row in rows if not isinstance(row, str)]
    return Shots(
        [[row[camera] for *_, row in whole] for camera in range(len(cameras))],
        np.array([person for person, _, _ in whole], int),
        [path for _, path, _ in whole],
        {path: row for (_, path), row in rows if isinstance(row, str)},
    )


def _portrait(detector: Detector, pixels: Pixels) -> tuple[Pixels, Face] | None:
    """The photo's subject, at the centre of a small picture."""
    if max(pixels.shape) <= _PORTRAIT_SIDE and (face := central_face(detector, pixels)):
        return pixels, face
    for face in detector.find(pixels, 0.05 * max(pixels.shape))[:1]:
        zoom = min(1, 95 / face.width)
        framing = np.column_stack([zoom * np.eye(2), _PORTRAIT_SIDE / 2 - zoom * face.centre])
        return warp(pixels, framing, _PORTRAIT_SIDE, cv2.BORDER_CONSTANT), face.moved(framing)
    return None
