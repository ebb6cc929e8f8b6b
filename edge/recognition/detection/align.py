"""Five-point alignment: every face to the same place, size and tilt."""

import cv2
import numpy as np

from edge.recognition.arrays import Floats, Pixels

CHIP_SIDE = 150
CHIP_LANDMARKS = np.array([(46.8, 44), (103.2, 44), (75, 74.5), (51.4, 103), (98.6, 103)])
"""Where the landmarks fall in a chip, the aligned face on which picture quality is measured."""
CHIP_EYE_DISTANCE = CHIP_LANDMARKS[1, 0] - CHIP_LANDMARKS[0, 0]
EYES_AND_MOUTH = [0, 1, 3, 4]

ARCFACE_SIDE = 112
_ARCFACE_LANDMARKS = np.array(
    [(38.29, 51.7), (73.53, 51.5), (56.03, 71.74), (41.55, 92.37), (70.73, 92.2)]
)
_INTEL_LANDMARKS = np.array(
    [(40.39, 59.08), (87.38, 59.08), (64.03, 81.99), (44.73, 105.56), (83.64, 105.56)]
)
_NETWORK_CROPS = {
    ARCFACE_SIDE: (_ARCFACE_LANDMARKS, cv2.BORDER_CONSTANT),
    128: (_INTEL_LANDMARKS, cv2.BORDER_REPLICATE),
    CHIP_SIDE: (CHIP_LANDMARKS, cv2.BORDER_REPLICATE),
}


def similarity(source: Floats, target: Floats) -> Floats:
    """The (2, 3) rotation, zoom and shift that best lays `source` points on `target`."""
    start, end = source @ (1, 1j), target @ (1, 1j)
    spread = start - start.mean()
    turn = np.vdot(spread, end) / max(np.vdot(spread, spread).real, 1e-9)
    shift = end.mean() - turn * start.mean()
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def warp(pixels: Pixels, transform: Floats, side: int, border: int) -> Pixels:
    """The `side`-pixel square that a similarity transform makes of a picture."""
    shrink = int(1 / np.hypot(*transform[0, :2]) + 0.4)
    if shrink > 1:  # warpAffine only samples, so a large face would alias: average first
        corners = np.array([(0, 0, 1), (side, 0, 1), (0, side, 1), (side, side, 1)])
        reach = corners @ cv2.invertAffineTransform(transform).T
        size = np.array(pixels.shape[1::-1])
        start = np.clip(reach.min(axis=0).astype(int) - shrink, 0, np.maximum(size - shrink, 0))
        cells = np.maximum((np.minimum(reach.max(axis=0) + 2 * shrink, size) - start) // shrink, 1)
        (left, top), (right, bottom) = start, (start + cells * shrink).astype(int)
        pixels = cv2.resize(
            pixels[top:bottom, left:right], cells.astype(int).tolist(), interpolation=cv2.INTER_AREA
        )
        origin = transform @ (*(start + (shrink - 1) / 2), 1)
        transform = np.column_stack([transform[:, :2] * shrink, origin])
    return cv2.warpAffine(pixels, transform, (side, side), borderMode=border)


def cut_chip(pixels: Pixels, landmarks: Floats) -> Pixels:
    return warp(pixels, similarity(landmarks, CHIP_LANDMARKS), CHIP_SIDE, cv2.BORDER_REPLICATE)


def cut_for_network(pixels: Pixels, landmarks: Floats, side: int) -> Pixels:
    """The crop that face networks with this input size were trained on."""
    target, border = _NETWORK_CROPS[side]
    return warp(pixels, similarity(landmarks, target), side, border)
