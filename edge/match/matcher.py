"""Scoring faces against a household."""

from dataclasses import dataclass

from edge.arrays import Floats
from edge.match.features import Encoder, Features
from edge.match.strangers import Comparison, StrangerModel, Templates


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
        return self.strangers.scores(Comparison.of(faces, self.templates))

    def check(self, people: int, *, with_network: bool) -> None:
        """Raise ValueError unless the parts fit each other."""
        if with_network != bool(self.encoder.whitening.size):
            raise ValueError("its templates and its networks do not belong together")
        if self.scores(self.encoder.blank()).shape != (1, people):
            raise ValueError("it does not hold one template for each person")
