"""The Gabor magnitude map of the one-photo paper."""

import cv2
import numpy as np

from calibration.methods.base import Step, check_counts
from edge.recognition.arrays import Floats, unit_length
from edge.recognition.features.front_ends import gabor_responses

_SIDE = 128  # the least that holds 64 cycles
_CYCLES = 2, 64


class GaborMap(Step):
    """(count, positions, positions, 2 × frequencies × orientations): |even| and |odd| responses.

    The frequencies run from 2 to 64 cycles per picture in equal ratios, and sigma is `envelope`
    wavelengths. Responses are averaged over `positions`² cells, and raised to `power`. With
    `local`, each cell has unit length; otherwise only the whole map has a fixed length.
    """

    _needs_pictures = True

    def __init__(
        self,
        frequencies: int = 6,
        orientations: int = 4,
        envelope: float = 0.56,
        positions: int = 6,
        power: float = 0.25,
        local: bool = True,
    ) -> None:
        self.frequencies = frequencies
        self.orientations = orientations
        self.envelope = envelope
        self.positions = positions
        self.power = power
        self.local = local

    def _apply(self, samples: Floats) -> Floats:
        check_counts(
            frequencies=self.frequencies, orientations=self.orientations, positions=self.positions
        )
        waves = tuple(_SIDE / np.geomspace(*_CYCLES, self.frequencies))
        return np.array([self._map(picture, waves) for picture in samples])

    def _map(self, picture: Floats, waves: tuple[float, ...]) -> Floats:
        square = np.asarray(cv2.resize(picture.astype(np.float32), (_SIDE, _SIDE)), np.float32)
        responses = gabor_responses(square - square.mean(), waves, self.orientations, self.envelope)
        parts = np.abs(responses.view(np.float32)).reshape(*responses.shape, 2)
        size = self.positions, self.positions
        cells = np.dstack([cv2.resize(one, size, interpolation=cv2.INTER_AREA) for one in parts])
        cells = cells.swapaxes(0, 1) ** self.power
        if self.local:
            cells = unit_length(cells)
        return unit_length(cells.ravel()).reshape(cells.shape)
