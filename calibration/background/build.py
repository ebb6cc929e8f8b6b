"""From a crowd to a background."""

import numpy as np
from numpy.typing import NDArray

from calibration.background.cameras import CAMERAS
from calibration.background.learn import Crowd, learn_statistics
from calibration.background.statistics import Background, FaceStatistics
from calibration.background.stranger_fit import fit_stranger_model
from calibration.background.trials import run_trials
from edge.recognition.arrays import Floats
from edge.recognition.scoring.strangers import HOUSEHOLD_SIZES, Comparison, StrangerModel, Templates

PHOTO_COUNTS = (1, 2, 4)


def build_background(crowd: Crowd, grid: tuple[int, int]) -> Background:
    faces = learn_statistics(crowd, grid)
    strangers = fit_stranger_model(run_trials(crowd, list(CAMERAS), grid), faces.stranger_cosine)
    return Background(faces, strangers, _resident_scores(crowd, faces, strangers))


def first_photos(own: NDArray[np.bool_], count: int) -> Floats:
    """Template weights that enrol each person, a row of `own`, on their first few photos."""
    enrolled = own & (own.cumsum(axis=1) <= count)
    weights: Floats = enrolled / enrolled.sum(axis=1, keepdims=True, dtype=np.float32)
    return weights


def _resident_scores(crowd: Crowd, faces: FaceStatistics, strangers: StrangerModel) -> Floats:
    people, counts = np.unique(crowd.people, return_counts=True)
    residents = people[counts > max(PHOTO_COUNTS)]
    residents = residents[: len(residents) - len(residents) % np.lcm.reduce(HOUSEHOLD_SIZES)]
    if not len(residents):
        return np.zeros(0, np.float32)
    features = faces.encoder()(crowd.by_camera[0])
    own = residents[:, None] == crowd.people
    table = np.zeros((len(HOUSEHOLD_SIZES), len(PHOTO_COUNTS), 101), np.float32)
    for column, count in enumerate(PHOTO_COUNTS):
        weights = first_photos(own, count)
        comparison = Comparison.of(features, Templates.of(features.mean(weights)))
        for row, size in enumerate(HOUSEHOLD_SIZES):
            scores = strangers.scores(comparison.in_households(size)).reshape(own.T.shape)
            table[row, column] = np.percentile(scores[(own & (weights == 0)).T], range(101))
    return table
