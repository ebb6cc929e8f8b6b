"""Front ends: from a chip to the map, (rows, columns, channels), that is cut into blocks."""

import functools

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.recognition.arrays import Floats, Pixels, unit_length
from edge.recognition.features.kinds import FrontEnd

_SIDE = 80
_WAVELENGTHS = (3.5, 5, 7, 10, 14)
_ORIENTATIONS = 8
_ENVELOPE = 0.56  # of a wavelength: one octave of bandwidth
_POSITIONS = 20


def pixels(chip: Pixels) -> Floats:
    """(80, 80, 1): grey, at zero mean and unit contrast."""
    grey = cv2.cvtColor(chip, cv2.COLOR_BGR2GRAY).astype(np.float32)
    small = cv2.resize(grey, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    levelled: Floats = (small - small.mean()) / (small.std() + 1e-3)
    return levelled[..., None]


def haar(chip: Pixels) -> Floats:
    """(40, 40, 1): the low band of one Haar level."""
    return haar_low_band(pixels(chip))


def haar_low_band(planes: Floats) -> Floats:
    """Halves the first two axes of (rows, columns, planes). An odd side repeats its last line."""
    rows, columns, count = planes.shape
    even = np.pad(planes, ((0, rows % 2), (0, columns % 2), (0, 0)), "edge")
    band: Floats = even.reshape(len(even) // 2, 2, -1, 2, count).sum(axis=(1, 3)) / 2
    return band


def gabor(chip: Pixels) -> Floats:
    """(20, 10, 40): Gabor magnitudes, with the right half of the face folded onto the left.

    Folding cancels much of what a turned head or a side light does.
    """
    picture = pixels(chip)[..., 0]
    detail = picture - cv2.GaussianBlur(picture, (0, 0), 3)
    magnitudes = np.abs(gabor_responses(detail, _WAVELENGTHS, _ORIENTATIONS)).transpose(2, 1, 0)
    size = (_POSITIONS, _POSITIONS)
    pooled = cv2.resize(np.ascontiguousarray(magnitudes), size, interpolation=cv2.INTER_AREA)
    energy = unit_length(np.sqrt(pooled)).reshape(*size, -1, _ORIENTATIONS)
    mirrored = energy[:, ::-1, :, -np.arange(_ORIENTATIONS)]
    return (energy + mirrored)[:, : _POSITIONS // 2].reshape(_POSITIONS, _POSITIONS // 2, -1)


MAPPERS = {FrontEnd.GABOR: gabor, FrontEnd.HAAR: haar, FrontEnd.PIXELS: pixels}


def gabor_responses(
    square: Floats, wavelengths: tuple[float, ...], orientations: int, envelope: float = _ENVELOPE
) -> NDArray[np.complex64]:
    """(filters, columns, rows) at every second pixel of a float32 picture: even + i·odd."""
    down, across = _gabor_bank(len(square), wavelengths, orientations, envelope)
    # A round Gabor filter is a column filter times a row filter, so a matrix product each.
    halfway = (square.T @ down).view(np.complex64).reshape(len(square), len(across), -1)
    responses: NDArray[np.complex64] = across @ halfway.transpose(1, 0, 2)
    return responses


@functools.cache
def _gabor_bank(
    side: int, wavelengths: tuple[float, ...], orientations: int, envelope: float
) -> tuple[Floats, NDArray[np.complex64]]:
    """Every filter at every second pixel. The column filters come as real pairs, side by side."""
    offsets = np.arange(side) - np.arange(0.5, side, 2)[:, None]
    waves = np.repeat(wavelengths, orientations)[:, None, None]
    angles = np.tile(np.arange(orientations), len(wavelengths)) * np.pi / orientations
    envelopes = np.exp(-0.5 * (offsets / (envelope * waves)) ** 2)
    envelopes[envelopes < 1e-6] = 0  # or the tails are denormal, which many processors are slow at
    envelopes /= envelopes.sum(axis=2, keepdims=True)
    shares = np.array([np.sin(angles), np.cos(angles)])[..., None, None]
    filters = envelopes * np.exp(2j * np.pi * shares * offsets / waves)
    down, across = filters.round(9).astype(np.complex64)
    return np.ascontiguousarray(down.reshape(-1, side).T).view(np.float32), across
