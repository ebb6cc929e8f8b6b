"""Fitting the projections and the templates of one household."""

from collections.abc import Sequence

import numpy as np

from calibration.background.statistics import Background
from edge.arrays import Floats
from edge.match.features import Features
from edge.match.matcher import Matcher
from edge.match.sample import Samples
from edge.match.strangers import Templates


def fit_household(people: Sequence[Sequence[Samples]], background: Background) -> Matcher:
    """`people` holds each person's samples, file by file."""
    maps = np.concatenate([samples.maps for files in people for samples in files])
    counts = [sum(len(samples.maps) for samples in files) for files in people]
    encoder = background.faces.adapted_to(maps, np.repeat(np.arange(len(people)), counts)).encoder()
    means = [encoder(Samples.join(files)).mean(_one_vote_per_file(files)) for files in people]
    templates = Templates.of(Features(*map(np.concatenate, zip(*means, strict=True))))
    return Matcher(encoder, templates, background.strangers)


def _one_vote_per_file(files: Sequence[Samples]) -> Floats:
    """A clip's frames are nearly one picture, and must not outvote the photos."""
    frames = np.array([len(samples.maps) for samples in files])
    return np.repeat(1 / (frames * len(files)), frames)[None].astype(np.float32)
