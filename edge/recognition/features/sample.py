"""Measuring a face with the front end. Nothing here depends on who is enrolled."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from edge.domain.verdict import Reason
from edge.recognition.arrays import Floats, Pixels
from edge.recognition.detection.align import cut_chip
from edge.recognition.detection.face import Face
from edge.recognition.detection.quality import badly_placed, measure_flaws
from edge.recognition.features.face_network import FaceNetwork
from edge.recognition.features.front_ends import MAPPERS
from edge.recognition.features.kinds import FrontEnd


class Samples(NamedTuple):
    """One row per face."""

    maps: Floats
    """(faces, rows, columns, channels)."""
    flaws: Floats

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))

    def take(self, rows: Any) -> Self:
        return type(self)(*(column[rows] for column in self))


class Sampler:
    def __init__(self, verifier: bytes | None, front_end: FrontEnd) -> None:
        """`front_end` applies when there is no face network."""
        self._network = FaceNetwork(verifier) if verifier else None
        self._front_end = front_end
        self.has_network = self._network is not None

    def __call__(self, pixels: Pixels, face: Face) -> Samples | Reason:
        """One row, or why this face cannot be judged."""
        if reason := badly_placed(face):
            return reason
        chip = cut_chip(pixels, face.landmarks)
        flaws = measure_flaws(chip, face)
        if flaws.too_poor:
            return flaws.too_poor
        network = self._network
        face_map = network(pixels, face, chip) if network else MAPPERS[self._front_end](chip)
        return Samples(face_map[None], np.array([flaws], np.float32))
