"""Things drawn over a face, in many shapes and colours, to learn what a covered face looks like."""

from collections.abc import Callable

import cv2
import numpy as np

from edge.recognition.arrays import Floats, Pixels
from edge.recognition.detection.align import CHIP_LANDMARKS, similarity
from edge.recognition.detection.face import Face

Occluder = Callable[[Pixels, Face, np.random.Generator], None]
"""Draws on a float32 photo, in place. Shapes are given in a chip's pixels."""

_MASK_COLOURS = ((225, 200, 160), (235, 235, 235), (25, 25, 25))  # surgical blue, white, black


def mask(scene: Pixels, face: Face, random: np.random.Generator) -> None:
    """Cloth from the nose to below the chin."""
    bridge, cheek = random.uniform(52, 72), random.uniform(64, 84)
    half_width, chin = random.uniform(52, 72), random.uniform(135, 160)
    right = [(12, bridge), (half_width, cheek), (half_width - 6, 118), (26, chin)]
    outline = [(75 + x, y) for x, y in right] + [(75 - x, y) for x, y in right[::-1]]
    colour = np.array([*_MASK_COLOURS, random.uniform(0, 255, 3)][random.integers(4)])
    cloth = np.broadcast_to(colour.astype(np.float32), scene.shape)
    if random.random() < 0.5:  # folds and a pattern
        grain = random.normal(1, 0.15, (random.integers(8, 60), random.integers(2, 30)))
        cloth = cloth * cv2.resize(grain.astype(np.float32), scene.shape[1::-1])[..., None]
    _paint(scene, face, [np.array(outline)], cloth, 1)


def hand(scene: Pixels, face: Face, random: np.random.Generator) -> None:
    """Something skin-coloured over the mouth."""
    x, y = face.landmarks[2].astype(int).clip(0, np.array(scene.shape[1::-1]) - 1)
    shape = _oval(random.normal((75, 115), (12, 6)), (40, 27), random.uniform(-50, 50))
    _paint(scene, face, [shape], scene[y, x].copy(), 1)


def sunglasses(scene: Pixels, face: Face, random: np.random.Generator) -> None:
    size, drop = (random.uniform(20, 28), random.uniform(13, 22)), random.uniform(-1, 5)
    squareness = random.uniform(2, 6)
    lenses = [_oval(eye + np.array((0, drop)), size, 0, squareness) for eye in CHIP_LANDMARKS[:2]]
    bridge = np.array([(10, 36), (140, 36), (140, 40), (10, 40)])
    tint = random.uniform(5, 45) * random.uniform(0.7, 1.3, 3)
    _paint(scene, face, [*lenses, bridge], tint, min(random.uniform(0.8, 1.15), 1))


def spectacles(scene: Pixels, face: Face, random: np.random.Generator) -> None:
    size = random.uniform(22, 27), random.uniform(14, 20)
    rims = [_placed(_oval(eye, size, 0, 3), face) for eye in CHIP_LANDMARKS[:2]]
    cv2.polylines(scene, rims, True, (30, 30, 30), max(round(face.width / 50), 1))


def _oval(centre: Floats, radii: tuple[float, float], degrees: float, power: float = 2) -> Floats:
    """An ellipse, which a higher `power` makes squarer."""
    angles = np.linspace(0, 2 * np.pi, 32)
    circle = np.array([np.cos(angles), np.sin(angles)]).T
    x, y = (np.sign(circle) * np.abs(circle) ** (2 / power) * radii).T
    turned = (x + 1j * y) * np.exp(1j * np.radians(degrees))
    return np.asarray(np.column_stack([turned.real, turned.imag]) + centre)


def _placed(outline: Floats, face: Face) -> Pixels:
    to_photo = similarity(CHIP_LANDMARKS, face.landmarks)
    return np.asarray(np.round(outline @ to_photo[:, :2].T + to_photo[:, 2]), np.int32)


def _paint(scene: Pixels, face: Face, outlines: list[Floats], paint: Floats, cover: float) -> None:
    alpha = np.zeros(scene.shape[:2], np.uint8)
    for outline in outlines:
        cv2.fillPoly(alpha, [_placed(outline, face)], (255,), cv2.LINE_AA)
    scene += (cover / 255 * alpha[..., None] * (paint - scene)).astype(np.float32)
