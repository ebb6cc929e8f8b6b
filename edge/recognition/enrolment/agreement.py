"""Whether faces show the same person: for sorting an album, never for opening a door."""

from edge.recognition.arrays import Floats, unit_length
from edge.recognition.features.encoder import Encoder
from edge.recognition.features.sample import Samples
from edge.recognition.scoring.levels import Levels


class Agreement:
    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self.levels = Levels.of(encoder)

    def signature(self, samples: Samples) -> Floats:
        """One unit vector for all these faces."""
        return unit_length(self.encoder(samples).signatures.mean(axis=0))
