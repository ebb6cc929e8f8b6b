"""The texture check, with MiniFASNet: does this look like skin, or like paper or a screen?"""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.domain.verdict import Reason
from edge.recognition.arrays import Floats, Pixels
from edge.recognition.detection.face import Face
from edge.recognition.liveness.colour import is_grey, white_balance
from edge.recognition.network import Network


@dataclass(frozen=True)
class TextureModel:
    """What a texture network is shown, and within which limits its answer can be trusted."""

    side: int
    live_class: int
    context: float
    """It looks for paper edges and bezels, so it sees this many times the face's box."""
    widening: float
    """Of the detector's box."""
    min_chance: float
    min_context: float
    """With less of the scene around it, a live face is often called a fake."""
    max_softness: float
    """So is one that is more blurred than this. See `_softness`."""


MINIFASNET_V2 = TextureModel(
    side=80,
    live_class=1,
    context=2.7,
    widening=1.15,
    min_chance=0.65,
    min_context=1.5,
    max_softness=0.35,
)


class TextureCheck:
    def __init__(self, network: bytes, model: TextureModel = MINIFASNET_V2) -> None:
        self._network = Network(network)
        self._model = model

    def objection(self, pixels: Pixels, face: Face) -> Reason | None:
        """None for a live face. Where the network is known to err, its refusal becomes advice."""
        if is_grey(pixels):  # the network calls nearly every grey face a fake
            return Reason.NO_COLOUR
        model = self._model
        frame = np.array(pixels.shape[1::-1])
        box = np.array([model.widening * face.width, face.height])
        context = min(model.context, *(frame / box))
        scene = _cut(pixels, face, box * context, model.side)
        # A cast hides a print's dull colours from the network.
        [logits] = self._network(cv2.transform(scene, np.diag(white_balance(pixels))))
        odds = np.exp(logits - logits.max())
        if odds[model.live_class] / odds.sum() > model.min_chance:
            return None
        if context < model.min_context:
            return Reason.TOO_NEAR
        return Reason.BLURRED if _softness(_middle(scene)) > model.max_softness else Reason.SPOOF


def _cut(pixels: Pixels, face: Face, size: Floats, side: int) -> Pixels:
    """Shifted to stay inside the frame. Sampled without averaging, as the network was trained."""
    start = np.clip(face.centre - size / 2, 0, np.maximum(pixels.shape[1::-1] - size, 0))
    (left, top), (right, bottom) = start.astype(int), (start + size).astype(int)
    return cv2.resize(pixels[top:bottom, left:right], (side, side))


def _middle(square: Pixels) -> Pixels:
    margin = round(0.275 * len(square))
    return square[margin:-margin, margin:-margin]


def _softness(pixels: Pixels) -> float:
    """The log of coarse detail over fine detail: about 0 for a sharp face."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY).astype(np.float32)
    fine, coarse = (cv2.GaussianBlur(grey, (0, 0), width) for width in (0.8, 2))
    return float(np.log(((fine - coarse).std() + 1e-3) / ((grey - fine).std() + 1e-3)))
