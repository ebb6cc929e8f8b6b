"""A face network as the front end: from a face in a picture to a map."""

import cv2
import numpy as np

from edge.recognition.arrays import Floats, Pixels, unit_length
from edge.recognition.detection.align import cut_for_network
from edge.recognition.detection.face import Face
from edge.recognition.detection.quality import INNER_FACE
from edge.recognition.network import Network


class FaceNetwork:
    def __init__(self, model: bytes) -> None:
        self._network = Network(model)

    def __call__(self, pixels: Pixels, face: Face, chip: Pixels) -> Floats:
        """(rows, columns, channels), whose positions add up to an embedding of about unit length.

        A network that gives only a vector makes a map of one position.
        """
        crop = cut_for_network(pixels, face.landmarks, self._network.side)
        toned = cv2.LUT(crop, _even_tones(chip))
        output = self._network(toned)[0].squeeze()
        if output.ndim == 3:
            length = max(float(np.linalg.norm(output.sum(axis=(1, 2)))), 1e-12)
            return np.ascontiguousarray(output.transpose(1, 2, 0) / length)
        # These networks err differently on a mirrored face, so the two views are pooled.
        views = np.array([output, self._network(toned[:, ::-1])[0].squeeze()])
        return np.asarray(unit_length(views).mean(axis=0)[None, None])


def _even_tones(chip: Pixels) -> Pixels:
    """A table that sets the highlights, then lifts the shadows of a face that is still dark."""
    inner = chip[INNER_FACE][::3, ::3]
    levels = np.clip(np.arange(256) * 0.9 / max(np.percentile(inner, 98), 1), 0, 1)
    gamma = np.log(0.55) / np.log(np.clip(levels[inner].mean(), 0.02, 0.98))
    return np.asarray(np.round(255 * levels ** np.clip(gamma, 0.35, 1)), np.uint8)
