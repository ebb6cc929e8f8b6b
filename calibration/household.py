"""Fitting the projections and the templates of one household."""

from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np

from calibration.background.statistics import Background
from calibration.subpattern import Labels
from edge.recognition.arrays import Floats
from edge.recognition.enrolment.household import templates_of
from edge.recognition.features.sample import Samples
from edge.recognition.scoring.matcher import Matcher

_FACES_AT_ONCE = 1000


def fit_household(people: Collection[Sequence[Samples]], background: Background) -> Matcher:
    """`people` holds each person's samples, file by file."""
    faces = background.faces.adapted_to(_in_groups(people)) if people else background.faces
    encoder = faces.encoder()
    return Matcher(encoder, templates_of(people, encoder), background.impostors)


def _in_groups(people: Iterable[Sequence[Samples]]) -> Iterator[tuple[Floats, Labels]]:
    """Whole people's maps, and whose each is."""
    maps: list[Floats] = []
    labels: list[int] = []
    for person, files in enumerate(people):
        if len(labels) >= _FACES_AT_ONCE:
            yield np.concatenate(maps), np.array(labels)
            maps, labels = [], []
        maps += [samples.maps for samples in files]
        labels += [person] * sum(len(samples.maps) for samples in files)
    yield np.concatenate(maps), np.array(labels)
