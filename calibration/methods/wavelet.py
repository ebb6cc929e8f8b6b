"""The front end of Haar wavelet + 2DLDA (Qu, Yang and Wei)."""

import numpy as np

from calibration.methods.base import Step, check_counts
from edge.recognition.arrays import Floats
from edge.recognition.features.front_ends import haar_low_band


class HaarLowBand(Step):
    """Pictures at half the size per level, rounded up."""

    _needs_pictures = True

    def __init__(self, levels: int = 1) -> None:
        self.levels = levels

    def _apply(self, samples: Floats) -> Floats:
        check_counts(levels=self.levels)
        planes = np.moveaxis(samples, 0, 2)
        for _ in range(self.levels):
            planes = haar_low_band(planes)
        return np.ascontiguousarray(np.moveaxis(planes, 2, 0))
