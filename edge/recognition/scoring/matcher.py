"""Scoring faces against a household."""

from dataclasses import dataclass

import numpy as np

from edge.recognition.arrays import Floats
from edge.recognition.features.encoder import Encoder, Features
from edge.recognition.scoring.normalisation import Comparison, ImpostorModel
from edge.recognition.scoring.templates import Templates

SHORTLIST = 32
_UNLISTED_SCORE = -10.0


@dataclass(frozen=True)
class Matcher:
    encoder: Encoder
    templates: Templates
    impostors: ImpostorModel

    def scores(self, faces: Features) -> Floats:
        """(faces, people)."""
        return self.scores_of(Comparison.of(faces, self.templates))

    def scores_of(self, everyone: Comparison) -> Floats:
        """The nearest templates by cosine get their score, and the rest a refusal."""
        nearest = everyone.nearest(SHORTLIST)
        scores = np.full(everyone.cosines.shape, _UNLISTED_SCORE, np.float32)
        np.put_along_axis(scores, nearest.listed, self.impostors.scores(nearest), axis=1)
        return scores

    def check(self, people: int, *, with_network: bool) -> None:
        """Raise ValueError unless the parts fit each other."""
        if with_network != self.encoder.has_network:
            raise ValueError("its templates and its networks do not belong together")
        if any(len(column) != people for column in self.templates):
            raise ValueError("it does not hold one template for each person")
        model = self.impostors
        numbers = np.array([model.scale, model.margin, model.cohort.prior, *model.weights], float)
        if not (np.isfinite(numbers).all() and numbers.min() >= 0 and model.scale > 0):
            raise ValueError("its score normalisation has a weight below zero, or not finite")
        self.scores(self.encoder.blank())
