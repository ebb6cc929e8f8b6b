"""A video of photographs coming to the door."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from edge.recognition.arrays import Pixels
from edge.recognition.camera.files import read_frames

SIZE = (640, 480)
_FRAME_RATE = 15
_NOISE = 4  # grey levels


def porch(photo: Path | None, left: int = 228) -> Pixels:
    """A plain wall, with an ORL photo at twice its size before it."""
    wall = np.full((*SIZE[::-1], 3), 70, np.uint8)
    if photo:
        face = cv2.resize(next(read_frames(photo)).pixels, None, fx=2, fy=2)
        wall[120 : 120 + face.shape[0], left : left + face.shape[1]] = face
    return wall


def with_noise(picture: Pixels, random: np.random.Generator) -> Pixels:
    """As a sensor would give it. The door takes a face that never changes for a frozen camera."""
    noise = random.integers(-_NOISE, _NOISE + 1, picture.shape[:2], np.int16)
    return cv2.add(picture, cv2.merge([noise] * 3), dtype=cv2.CV_8U)


def write_film(path: Path, shots: Iterable[tuple[Pixels, float]]) -> None:
    """Each picture for so many seconds, as an .avi file."""
    codec = cv2.VideoWriter.fourcc(*"MJPG")
    film = cv2.VideoWriter(str(path), cv2.CAP_FFMPEG, codec, _FRAME_RATE, SIZE)
    random = np.random.default_rng(0)
    for picture, seconds in shots:
        for _ in range(round(seconds * _FRAME_RATE)):
            film.write(with_noise(picture, random))
    film.release()
