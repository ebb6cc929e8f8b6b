"""The door's own Gabor front end, on any grey picture."""

import cv2
import numpy as np

from calibration.methods.base import Step
from edge.recognition.arrays import Floats
from edge.recognition.features.front_ends import gabor


class DoorMap(Step):
    """(count, 20, 10, 40). The map is folded, so a picture and its mirror image give the same."""

    _needs_pictures = True

    def _apply(self, samples: Floats) -> Floats:
        greys = samples.astype(np.float32)
        return np.array([gabor(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)) for grey in greys])
