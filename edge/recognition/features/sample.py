"""Measuring an aligned face. Nothing here depends on who is enrolled."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple, Self

import cv2
import numpy as np

from edge.domain.verdict import Reason
from edge.recognition.arrays import Floats, Pixels, unit_length
from edge.recognition.bundle.archive import FrontEnd
from edge.recognition.detection.align import CHIP_SIDE, cut_arcface, cut_chip
from edge.recognition.detection.face import Face
from edge.recognition.detection.quality import INNER_FACE, badly_placed, measure_flaws
from edge.recognition.features.front_ends import MAPPERS
from edge.recognition.network import Network
from edge.system.side_by_side import Start, in_turn


class Samples(NamedTuple):
    """One row per face."""

    maps: Floats
    embeddings: Floats
    """The face network's. No columns when it is not in use."""
    flaws: Floats

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))

    def take(self, rows: Any) -> Self:
        return type(self)(*(column[rows] for column in self))


class Sampler:
    def __init__(self, verifier: bytes | None, front_end: FrontEnd, start: Start = in_turn) -> None:
        self._start = start
        self._verifier = Network(verifier) if verifier else None
        self._map = MAPPERS[front_end]

    def __call__(self, pixels: Pixels, face: Face) -> Samples | Reason:
        """One row, or why this face cannot be judged."""
        if reason := badly_placed(face):
            return reason
        chip = cut_chip(pixels, face.landmarks)
        flaws = measure_flaws(chip, face)
        if flaws.too_poor:
            return flaws.too_poor
        views = []
        if self._verifier:
            crop = chip if self._verifier.side == CHIP_SIDE else cut_arcface(pixels, face.landmarks)
            toned = cv2.LUT(crop, _even_tones(chip))
            # A network errs differently on a mirrored face, so the two views are pooled.
            views = [self._start(partial(self._verifier, view)) for view in (toned, toned[:, ::-1])]
        face_map = self._map(chip)
        embedding = np.zeros(0, np.float32)
        if views:
            embedding = unit_length(np.array([view()[0].ravel() for view in views])).mean(axis=0)
        return Samples(face_map[None], embedding[None], np.array([flaws], np.float32))


def _even_tones(chip: Pixels) -> Pixels:
    """A table that sets the highlights, then lifts the shadows of a face that is still dark."""
    inner = chip[INNER_FACE][::3, ::3]
    levels = np.clip(np.arange(256) * 0.9 / max(np.percentile(inner, 98), 1), 0, 1)
    gamma = np.log(0.55) / np.log(np.clip(levels[inner].mean(), 0.02, 0.98))
    return np.asarray(np.round(255 * levels ** np.clip(gamma, 0.35, 1)), np.uint8)
