"""Comparing each face with only the residents whom it could be taken for."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.recognition.arrays import Floats
from edge.recognition.features.features import Features
from edge.recognition.scoring.strangers import Comparison, Templates, Unlisted

_RIVALS = 32  # for each face; fewer than 10 would be scored as a smaller household


class Lineup(NamedTuple):
    """One person's faces against themselves and their rivals."""

    people: NDArray[np.intp]
    """The resident in each column of the comparison."""
    comparison: Comparison


class Rivals:
    def __init__(self, templates: Templates) -> None:
        self._templates = templates
        self._totals = templates.lda.sum(axis=0), templates.network.sum(axis=0)

    def line_up(self, people: Sequence[tuple[int, Features]]) -> Iterator[Lineup]:
        """Many people at once, since one pass over the templates then serves them all."""
        everyone = self._templates
        faces = Features(*map(np.concatenate, zip(*(own for _, own in people), strict=True)))
        likeness = faces.signatures @ (everyone.network if faces.network.size else everyone.lda).T
        count = min(_RIVALS, len(everyone.lda))
        nearest = np.argpartition(likeness, -count)[:, -count:]
        same_sitting = np.maximum(faces.sitting @ everyone.sitting.T, 0).sum(axis=1)
        ends = np.cumsum([len(own.lda) for _, own in people])
        for (person, own), end in zip(people, ends, strict=True):
            rows = slice(end - len(own.lda), end)
            listed = np.union1d(nearest[rows], person)
            yield Lineup(listed, self._compare(own, listed, same_sitting[rows]))

    def _compare(self, faces: Features, listed: NDArray[np.intp], sitting: Floats) -> Comparison:
        """Those who are not listed still count in the hazards, so the scores are the door's."""
        some = Comparison.of(faces, Templates(*(column[listed] for column in self._templates)))
        lda, network = self._totals
        of_all = np.array([faces.lda @ lda, faces.network @ network, sitting])
        of_listed = np.sum([some.lda, some.network, np.maximum(some.sitting, 0)], axis=-1)
        rest = len(self._templates.lda) - len(listed)
        return some._replace(unlisted=Unlisted(rest, *(of_all - of_listed)[..., None]))
