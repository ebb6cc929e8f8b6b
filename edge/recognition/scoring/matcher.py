"""Scoring faces against a household."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edge.recognition.arrays import Floats
from edge.recognition.features.features import Encoder, Features
from edge.recognition.scoring.strangers import Comparison, StrangerModel, Templates, Unlisted

SHORTLIST = 32
_SCORED_IN_FULL = 128
_UNLISTED_SCORE = -10.0


@dataclass(frozen=True)
class Matcher:
    encoder: Encoder
    templates: Templates
    strangers: StrangerModel

    @property
    def same_face(self) -> float:
        """The cosine between signatures that one face, minutes apart, nearly always passes."""
        if not self.encoder.whitening.size:
            return 0.35
        return 1 - 0.38 * (1 - float(self.strangers.usual_network))

    def scores(self, faces: Features) -> Floats:
        """(faces, people)."""
        if len(self.templates.lda) <= _SCORED_IN_FULL or not self.templates.network.size:
            return self.strangers.scores(Comparison.of(faces, self.templates))
        rows = [Features(*(column[None] for column in face)) for face in zip(*faces, strict=True)]
        return np.array([self._shortlisted(face) for face in rows])

    def _shortlisted(self, face: Features) -> Floats:
        """The nearest by the network get exactly their full score, and the rest a refusal."""
        everyone = self.templates
        network = everyone.network @ face.network[0]
        nearest = np.argpartition(network, -SHORTLIST)[-SHORTLIST:]
        listed = Comparison.of(face, Templates(*(column[nearest] for column in everyone)))
        same_sitting = np.maximum(everyone.sitting @ face.sitting[0], 0)
        unlisted = Unlisted(
            len(network) - SHORTLIST,
            float(self._lda_sum @ face.lda[0] - listed.lda.sum()),
            float(network.sum() - listed.network.sum()),
            float(same_sitting.sum() - same_sitting[nearest].sum()),
        )
        scores = np.full(len(network), _UNLISTED_SCORE, np.float32)
        scores[nearest] = self.strangers.scores(listed._replace(unlisted=unlisted))[0]
        return scores

    @cached_property
    def _lda_sum(self) -> Floats:
        total: Floats = self.templates.lda.sum(axis=0)
        return total

    def check(self, people: int, *, with_network: bool) -> None:
        """Raise ValueError unless the parts fit each other."""
        if with_network != bool(self.encoder.whitening.size):
            raise ValueError("its templates and its networks do not belong together")
        if self.scores(self.encoder.blank()).shape != (1, people):
            raise ValueError("it does not hold one template for each person")
