"""Synthetic moving heads: a portrait laid on a relief. Real ones in the dark are scarce."""

from collections.abc import Callable, Iterator
from enum import StrEnum

import cv2
import numpy as np

from benchmarks.imaging import Camera
from benchmarks.staging import PORTRAIT_FACE_WIDTH, PORTRAIT_SIDE, Scene, head_outline
from edge.recognition.arrays import Floats, Pixels
from edge.recognition.camera.frame import Frame

_CENTRE = PORTRAIT_SIDE // 2
_HEAD = slice(_CENTRE - 125, _CENTRE + 125)
_START = 0.4


class Movement(StrEnum):
    TURN = "turn"
    NOD = "nod"
    LEAN = "lean"
    """To one side and forwards."""
    WALK_UP = "walk up"
    """From half the size, to a camera that is mounted beside the path."""


def turned(picture: Pixels, degrees: float) -> Pixels:
    """A portrait, had the head been turned towards the picture's right."""
    return _rotated(picture, _RELIEF, degrees)


def nodded(picture: Pixels, degrees: float) -> Pixels:
    """A portrait, had the head been lowered."""
    return cv2.transpose(_rotated(cv2.transpose(picture), _RELIEF.T, degrees))


def moving_head(
    picture: Pixels,
    scene: Scene,
    seed: int,
    movement: Movement = Movement.TURN,
    degrees: float = 20,
    light: str = "colour",
    start: Callable[[], float] = lambda: _START,
    seconds: float = 3.5,
) -> Iterator[Frame]:
    """Faces the camera, and moves by `degrees` and back. `start` says when, and is asked at every
    frame, so that the head can answer a prompt."""
    random = np.random.default_rng(seed)
    camera = Camera.draw(random, light)
    full_zoom = random.uniform(50, 110) / PORTRAIT_FACE_WIDTH
    angle, lasts = random.choice((-1, 1)) * degrees, random.uniform(1.2, 2.6)
    roll = random.normal(0, 4) + (angle / 2 if movement is Movement.LEAN else 0)
    yaw, pitch = {Movement.TURN: (1, 0), Movement.NOD: (0, 1)}.get(movement, (0.8, 0.6))
    head = cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA) * (head_outline()[..., None] // 255)
    head = cv2.GaussianBlur(head, (0, 0), 0.4 / full_zoom)
    size = round(2 * PORTRAIT_FACE_WIDTH * full_zoom)
    before = np.zeros(2)
    for time in camera.times(seconds):
        elapsed = float(np.clip((time - start()) / lasts, 0, 1))
        progress, zoom = float(np.sin(np.pi * elapsed)) ** 2, full_zoom
        if movement is Movement.WALK_UP:
            zoom, progress = full_zoom / (2 - elapsed), 2 / (2 - elapsed) - 2
        posed = nodded(turned(head, yaw * angle * progress), pitch * angle * progress)
        place = cv2.getRotationMatrix2D((_CENTRE, _CENTRE), roll * progress, zoom).astype(float)
        place[:, 2] += size / 2 - _CENTRE
        shift = np.array([yaw, pitch]) * angle * progress * zoom / 2
        layer = cv2.warpAffine(posed, place, (size, size))
        corner, velocity = scene.nose - size / 2 + shift, (shift - before) * camera.frame_rate
        before = shift
        yield Frame(camera.film(scene.at(time), layer, corner, velocity, random), time)


def _rotated(picture: Pixels, relief: Floats, degrees: float) -> Pixels:
    if degrees == 0:
        return picture
    if degrees < 0:
        return cv2.flip(_rotated(cv2.flip(picture, 1), relief[:, ::-1], -degrees), 1)
    columns = np.arange(PORTRAIT_SIDE, dtype=np.float32)
    angle = np.radians(degrees)
    lands = (columns - _CENTRE) * np.cos(angle) + relief[_HEAD] * np.sin(angle) + _CENTRE
    # Seen from the side that turns away, so that the nose hides the cheek behind it.
    lands = np.maximum.accumulate(lands, axis=1)
    across, down = np.meshgrid(columns, columns)
    across[_HEAD] = [np.interp(columns, row, columns) for row in lands]
    return cv2.remap(picture, across, down, cv2.INTER_LINEAR)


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
