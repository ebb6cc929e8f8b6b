"""Synthetic turning heads: a portrait laid on a clay relief. Real turns are scarce."""

from collections.abc import Iterator

import cv2
import numpy as np

from benchmarks.staging import PORTRAIT_FACE_WIDTH, PORTRAIT_SIDE, Scene, Sensor, head_outline
from edge.recognition.arrays import Floats, Pixels
from edge.recognition.camera.frame import Frame

_CENTRE = PORTRAIT_SIDE // 2
_HEAD = slice(_CENTRE - 125, _CENTRE + 90)


def turned(picture: Pixels, degrees: float) -> Pixels:
    """A portrait, had the head been turned towards the picture's right."""
    columns = np.arange(PORTRAIT_SIDE, dtype=np.float32)
    angle = np.radians(abs(degrees))
    lands = (columns - _CENTRE) * np.cos(angle) + _RELIEF * np.sin(angle) + _CENTRE
    # Seen from the side that turns away, so that the nose hides the cheek behind it.
    lands = np.maximum.accumulate(lands, axis=1)
    across, down = np.meshgrid(columns, columns)
    across[_HEAD] = [np.interp(columns, row, columns) for row in lands[_HEAD]]
    if degrees < 0:
        across = PORTRAIT_SIDE - 1 - across[:, ::-1]
    return cv2.remap(picture, across, down, cv2.INTER_LINEAR)


def turning_head(picture: Pixels, scene: Scene, seed: int, degrees: float = 40) -> Iterator[Frame]:
    """Faces the camera, turns to one side, and comes back."""
    random = np.random.default_rng(seed)
    sensor = Sensor.draw(random)
    zoom = random.uniform(45, 100) / PORTRAIT_FACE_WIDTH
    side, seconds, roll = random.choice((-1, 1)), random.uniform(1.2, 3), random.normal(0, 5)
    head = cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA) * (head_outline()[..., None] // 255)
    head = cv2.GaussianBlur(head, (0, 0), 0.4 / zoom)
    size = round(PORTRAIT_SIDE * zoom)
    for time in sensor.times(seconds + 0.8):
        progress = np.sin(np.pi * np.clip((time - 0.4) / seconds, 0, 1)) ** 2
        place = cv2.getRotationMatrix2D((_CENTRE, _CENTRE), roll * progress, zoom).astype(float)
        place[:, 2] += size / 2 - _CENTRE
        place[0, 2] += side * progress * 20 * zoom
        layer = cv2.warpAffine(turned(head, side * degrees * progress), place, (size, size))
        yield Frame(sensor.lay(scene.at(time), layer, scene.nose - size / 2, random), time)


def _relief() -> Floats:
    """Height in a portrait's pixels. The nose tip stands about 20 mm out from the cheeks."""
    y, x = np.mgrid[:PORTRAIT_SIDE, :PORTRAIT_SIDE] - (PORTRAIT_SIDE - 1) / 2

    def bump(across: float, down: float, wide: float, tall: float) -> Floats:
        return np.asarray(np.exp(-(((x - across) / wide) ** 2) - ((y - down) / tall) ** 2))

    skull = 62 * np.sqrt(np.maximum(1 - (x / 70) ** 2 - ((y + 16) / 105) ** 2, 0))
    nose = 16 * bump(0, -1, 10, 10) + 8 * bump(0, -20, 7, 16)
    sockets = 8 * (bump(-28, -30, 16, 10) + bump(28, -30, 16, 10))
    return np.asarray(skull + nose - sockets + 4 * bump(0, 29, 20, 8))


_RELIEF = _relief()
