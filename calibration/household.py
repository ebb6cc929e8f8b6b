"""Fitting the projections and the templates of one household."""

from collections.abc import Sequence

import numpy as np

from calibration.background.statistics import Background
from edge.enrol.household import templates_of
from edge.match.matcher import Matcher
from edge.match.sample import Samples


def fit_household(people: Sequence[Sequence[Samples]], background: Background) -> Matcher:
    """`people` holds each person's samples, file by file."""
    faces = background.faces
    if people:
        maps = np.concatenate([samples.maps for files in people for samples in files])
        counts = [sum(len(samples.maps) for samples in files) for files in people]
        faces = faces.adapted_to(maps, np.repeat(np.arange(len(people)), counts))
    encoder = faces.encoder()
    return Matcher(encoder, templates_of(people, encoder), background.strangers)
