"""Whether faces show the same person: for sorting an album, never for opening a door."""

from typing import NamedTuple

from edge.recognition.arrays import Floats, unit_length
from edge.recognition.features.features import Encoder
from edge.recognition.features.sample import Samples


class Levels(NamedTuple):
    """Cosines between signatures."""

    same: float
    lead: float
    """By how much the chosen face of a group must beat the next."""
    doubtful: float
    """Below this, a photo that is kept deserves the owner's eye."""
    different: float
    stranger: float
    """Below this, even two single photos show different people."""
    twin: float
    """Two people's means that are this close are probably one person's."""


# Alone, Sp-(2D)²LDA can show that two faces agree, but not that they differ.
_LDA_ALONE = Levels(same=0.2, lead=0.1, doubtful=-1, different=-1, stranger=-1, twin=0.6)


class Agreement:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self.levels = _LDA_ALONE
        if encoder.whitening.size:
            usual, spread = encoder.stranger_cosine.tolist()
            self.levels = Levels(
                same=usual + 2.9 * spread,
                lead=0.45 * spread,
                doubtful=usual + 3.3 * spread,
                different=usual + 2.3 * spread,
                stranger=usual + 1.4 * spread,
                twin=max(usual + 4 * spread, (usual + 1) / 2),
            )

    def signature(self, samples: Samples) -> Floats:
        """One unit vector for all these faces."""
        return unit_length(self._encoder(samples).signatures.mean(axis=0))
