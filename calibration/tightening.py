"""Raising the threshold until the owner's own strangers bear the stranger rate out."""

import math

import numpy as np

from calibration.background.crowd import first_photos
from calibration.negatives import Negatives
from edge.recognition.bundle.archive import Manifest
from edge.recognition.features.encoder import Features
from edge.recognition.scoring.matcher import Matcher
from edge.recognition.scoring.normalisation import Comparison
from edge.recognition.scoring.templates import Templates
from edge.system.errors import FacelatchError

_PLAINLY_A_RESIDENT = 2.0  # above the threshold
_PLAINLY_ONE_PERSON = 9.0  # left in, such a pair would raise the threshold past every resident
_PHOTOS_ENROLLED = 4
_EVENTS = 100  # pairs past the threshold; more would add time and no precision
_BATCH = 120
_LARGEST_HOUSEHOLD = 10


def tightened_threshold(manifest: Manifest, matcher: Matcher, negatives: Negatives) -> float:
    """Never lower: one folder cannot show every light and camera that the door will meet."""
    features = matcher.encoder(negatives.crowd.by_camera[0])
    return max(
        manifest.threshold,
        _against_residents(manifest, matcher, negatives, features),
        _against_each_other(manifest, matcher, negatives, features),
    )


def _against_residents(
    manifest: Manifest, matcher: Matcher, negatives: Negatives, features: Features
) -> float:
    scores = matcher.scores(features)
    photo, person = np.unravel_index(scores.argmax(), scores.shape)
    if scores.max() > manifest.threshold + _PLAINLY_A_RESIDENT:
        raise FacelatchError(
            f"{negatives.paths[photo]} would open the door as {manifest.people[person]}. If it is "
            "them, take it out of the strangers; if not, faces alone cannot guard this door."
        )
    return float(np.quantile(scores.max(axis=1), 1 - manifest.stranger_rate, method="higher"))


def _against_each_other(
    manifest: Manifest, matcher: Matcher, negatives: Negatives, features: Features
) -> float:
    """The strangers stand in for residents too, which gives pairs enough to see a small rate."""
    people = negatives.crowd.people
    size = min(len(manifest.people), _LARGEST_HOUSEHOLD)
    pair_rate = manifest.stranger_rate / len(manifest.people)
    everyone = np.random.default_rng(0).permutation(np.unique(people))
    wanted = min(len(everyone), max(_BATCH, math.ceil(_EVENTS / pair_rate / len(people))))
    residents, batch = everyone[: wanted // size * size], _BATCH // size * size
    scores = []
    for first in range(0, len(residents), batch):
        own = residents[first : first + batch, None] == people
        templates = Templates.of(features, first_photos(own, _PHOTOS_ENROLLED))
        comparison = Comparison.of(features, templates, size)
        # Scored as at the real door, whose margin is smaller if it has more residents.
        sums = comparison.cohort_sums * (len(manifest.people) - 1) / max(size - 1, 1)
        comparison = comparison._replace(cohort_sums=sums, household=len(manifest.people))
        households = matcher.impostors.scores(comparison).reshape(len(people), -1, size)
        strangers = ~own.T.reshape(households.shape).any(axis=-1)
        peaks = np.where(strangers[..., None], households, -np.inf).reshape(own.T.shape)
        photo, column = np.unravel_index(peaks.argmax(), peaks.shape)
        if peaks.max() > _PLAINLY_ONE_PERSON:
            raise FacelatchError(
                f"{negatives.paths[photo]} and {negatives.paths[own[column].argmax()]} look like "
                "one person. Put all of each stranger's photos in one folder, or take one out."
            )
        scores.append(households[strangers])
    return float(np.quantile(np.concatenate(scores), 1 - pair_rate, method="higher"))
