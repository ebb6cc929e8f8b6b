"""When two faces count as one person's: for sorting photos and counting tries, never to open."""

from typing import NamedTuple, Self

from edge.recognition.features.encoder import Encoder


class Levels(NamedTuple):
    """Cosines between signatures."""

    same: float
    """From here up, two photos are taken for one person's."""
    lead: float
    """By how much the chosen face of a group must beat the next."""
    doubtful: float
    """Below this, a photo that is kept deserves the owner's eye."""
    different: float
    """Below this, a photo is taken for someone else than a person's other photos show."""
    stranger: float
    """Below this, even two single photos show different people."""
    twin: float
    """Two people's means that are this close are probably one person's."""
    same_visitor: float
    """What one face, at one camera and minutes apart, nearly always passes."""

    @classmethod
    def of(cls, encoder: Encoder) -> Self:
        if not encoder.has_network:  # two faces can then be shown to agree, but not to differ
            return cls(
                0.2, 0.1, doubtful=-1, different=-1, stranger=-1, twin=0.6, same_visitor=0.35
            )
        usual, spread = encoder.impostor_mean, encoder.impostor_deviation
        alike = usual + 0.6 * (1 - usual)
        return cls(
            same=usual + 2.9 * spread,
            lead=0.45 * spread,
            doubtful=usual + 3.3 * spread,
            different=usual + 2.3 * spread,
            stranger=usual + 1.4 * spread,
            twin=max(usual + 4 * spread, alike),
            same_visitor=min(usual + 5.5 * spread, alike),
        )
