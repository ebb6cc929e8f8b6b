"""Passive liveness with MiniFASNet: is this a face, or a picture of one?"""

import cv2
import numpy as np

from edge.domain.verdict import Reason
from edge.recognition.arrays import Pixels
from edge.recognition.detection.face import Face
from edge.recognition.network import Network

_SIDE = 80
_CONTEXT = 2.7  # it looks for paper edges and bezels, so it sees this much around the face
_WIDEN = 1.15  # passes as many live faces as the detector's own box does, and fewer prints
_LIVE_CLASS = 1
_MIN_CHANCE = 0.7  # any higher, and more than 3% of live frames are refused
_MIN_COLOUR = 1.0  # grey levels


class PassiveLiveness:
    def __init__(self, model: bytes) -> None:
        self._network = Network(model)

    def objection(self, pixels: Pixels, face: Face) -> Reason | None:
        """None for a live face."""
        if _is_monochrome(pixels):  # the network calls every grey face a fake
            return Reason.NO_COLOUR
        return None if self.chance_live(pixels, face) > _MIN_CHANCE else Reason.SPOOF

    def chance_live(self, pixels: Pixels, face: Face) -> float:
        frame, box = np.array(pixels.shape[1::-1]), np.array([_WIDEN * face.width, face.height])
        size = box * min(_CONTEXT, *(frame / box))
        start = np.clip(face.centre - size / 2, 0, frame - size)
        (left, top), (right, bottom) = start.astype(int), (start + size).astype(int)
        [logits] = self._network(cv2.resize(pixels[top:bottom, left:right], (_SIDE, _SIDE)))
        odds = np.exp(logits - logits.max())
        return float(odds[_LIVE_CLASS] / odds.sum())


def _is_monochrome(pixels: Pixels) -> bool:
    """Grey, or one tint throughout: all the colours then lie along a line."""
    step = max(1, len(pixels) // 40)
    variances = np.linalg.eigvalsh(np.cov(pixels[::step, ::step].reshape(-1, 3).T))
    return bool(variances[1] < _MIN_COLOUR**2)
