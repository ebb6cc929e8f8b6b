"""From a crowd to a background."""

import json
from collections.abc import Mapping

import numpy as np

from calibration.background.cameras import CAMERAS
from calibration.background.crowd import Crowd, first_photos
from calibration.background.impostor_fit import Margins, fit_impostor_model
from calibration.background.learn import learn_statistics
from calibration.background.statistics import (
    HOUSEHOLD_SIZES,
    PHOTO_COUNTS,
    Background,
    FaceStatistics,
)
from calibration.background.trials import run_trials
from edge.recognition.arrays import Floats
from edge.recognition.scoring.normalisation import Cohort, Comparison, ImpostorModel
from edge.recognition.scoring.templates import Templates

# A network's cosine to one resident says little about the camera. A classic map's says much.
_NETWORK_COHORT_PRIOR, _CLASSIC_COHORT_PRIOR = 30, 1
# People who share a door are often related, and a classic map sees more in a real shared camera
# than in any imitation. These are judgements, made with real sets' scores in view.
_NETWORK_MARGINS = Margins(always=0, small_household=1.4, terms={"shared_cover": 0.6})
_CLASSIC_MARGINS = Margins(always=0.2, small_household=4, terms={"shared_nuisance": 2})


def build_background(
    crowd: Crowd, grid: tuple[int, int] | None, origin: Mapping[str, str]
) -> Background:
    """`grid` is None for a network. `origin` says where the crowd came from."""
    faces = learn_statistics(crowd, grid)
    cohort = Cohort(faces.impostor_mean, _CLASSIC_COHORT_PRIOR if grid else _NETWORK_COHORT_PRIOR)
    margins = _CLASSIC_MARGINS if grid else _NETWORK_MARGINS
    fit = fit_impostor_model(run_trials(crowd, grid, cohort), cohort, margins)
    provenance = {
        **origin,
        "photos": len(crowd.people),
        "people": len(set(crowd.people)),
        "cameras": list(CAMERAS),
        "margins": margins._asdict(),
        "measured_rate": fit.measured_rate,
        "score_at_that_rate": {
            f"{door.cameras}, household of {door.household}": round(score, 2)
            for door, score in fit.door_scores.items()
        },
    }
    scores = _resident_scores(crowd, faces, fit.model)
    return Background(faces, fit.model, scores, json.dumps(provenance))


def _resident_scores(crowd: Crowd, faces: FaceStatistics, impostors: ImpostorModel) -> Floats:
    people, counts = np.unique(crowd.people, return_counts=True)
    residents = people[counts > max(PHOTO_COUNTS)]
    if not len(residents):
        return np.zeros(0, np.float32)
    features = faces.encoder()(crowd.by_camera[0])
    own = residents[:, None] == crowd.people
    table = np.zeros((len(HOUSEHOLD_SIZES), len(PHOTO_COUNTS), 101), np.float32)
    for column, count in enumerate(PHOTO_COUNTS):
        weights = first_photos(own, count)
        alone = Comparison.of(features, Templates.of(features, weights), household=1)
        for row, size in enumerate(HOUSEHOLD_SIZES):
            usual = alone.cohort_sums + (size - 1) * impostors.cohort.usual
            scores = impostors.scores(alone._replace(cohort_sums=usual, household=size))
            table[row, column] = np.percentile(scores[(own & (weights == 0)).T], range(101))
    return table
