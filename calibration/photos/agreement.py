"""Whether faces show the same person: for sorting an album, never for opening a door."""

from typing import NamedTuple

from edge.arrays import Floats, unit_length
from edge.match.features import Encoder
from edge.match.sample import Samples


class Levels(NamedTuple):
    """Cosines between signatures."""

    same: float
    lead: float
    """By how much the chosen face of a group must beat the next."""
    different: float
    twin: float
    """Two people's means that are this close are probably one person's."""


_NETWORK = Levels(same=0.945, lead=0.012, different=0.93, twin=0.975)
# Alone, Sp-(2D)²LDA can show that two faces agree, but not that they differ.
_LDA_ALONE = Levels(same=0.2, lead=0.1, different=-1, twin=0.6)


class Agreement:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self.levels = _NETWORK if encoder.whitening.size else _LDA_ALONE

    def signature(self, samples: Samples) -> Floats:
        """One unit vector for all these faces."""
        features = self._encoder(samples)
        return unit_length((features.network if features.network.size else features.lda).mean(0))
