"""Learning how faces vary, from many people seen through several cameras."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy.sparse.linalg

from calibration.background.statistics import FaceStatistics
from calibration.subpattern import Labels, class_means, measure_scatter
from edge.recognition.arrays import Floats, unit_length
from edge.recognition.features.features import Sittings
from edge.recognition.features.sample import Samples
from edge.recognition.scoring.strangers import closeness

SITTING_DIRECTIONS = 64
_WHITENING_SHRINKAGE = 6


class Crowd(NamedTuple):
    """The same photos through every camera. The first camera leaves them as taken."""

    by_camera: list[Samples]
    people: Labels

    def subset(self, cameras: list[int], photos: Labels) -> "Crowd":
        return Crowd([self.by_camera[c].take(photos) for c in cameras], self.people[photos])


def learn_statistics(crowd: Crowd, grid: tuple[int, int]) -> FaceStatistics:
    maps = np.array([samples.maps for samples in crowd.by_camera])
    sittings = learn_sittings(maps, crowd.people)
    cleaned, _ = sittings.split(np.concatenate(maps))
    scatter = measure_scatter(cleaned, np.tile(crowd.people, len(maps)), grid)
    blind = FaceStatistics.without_network(sittings, scatter)
    if not crowd.by_camera[0].embeddings.size:
        return blind
    whitening = _whitening(np.array([samples.embeddings for samples in crowd.by_camera]))
    embeddings = unit_length(crowd.by_camera[0].embeddings @ whitening)
    cosines, strangers = embeddings @ embeddings.T, crowd.people[:, None] != crowd.people
    return replace(
        blind,
        whitening=whitening,
        crowding=_crowding(embeddings, np.where(strangers, cosines, -1)),
        stranger_cosine=np.array([cosines[strangers].mean(), cosines[strangers].std()]),
    )


def learn_sittings(maps: Floats, people: Labels) -> Sittings:
    """From (cameras, photos, ...) maps. Cameras and a person's different days count equally."""
    flat = maps.reshape(*maps.shape[:2], -1)
    photos = flat.mean(axis=0)
    counts = np.bincount(people)[people]
    repeated = counts > 1
    by_day = (photos - class_means(photos, people))[repeated]
    by_day *= np.sqrt(counts[repeated] / (counts[repeated] - 1))[:, None]
    by_camera = np.concatenate(flat - photos)
    changes = np.concatenate([part / len(part) ** 0.5 for part in (by_day, by_camera) if len(part)])
    start = np.ones(min(changes.shape), np.float32)
    _, _, directions = scipy.sparse.linalg.svds(changes, SITTING_DIRECTIONS, v0=start)
    return Sittings(maps.mean(axis=(0, 1)), np.ascontiguousarray(directions[::-1].T))


def _whitening(embeddings: Floats) -> Floats:
    by_camera = np.concatenate(embeddings - embeddings.mean(axis=0))
    variances, axes = np.linalg.eigh(by_camera.T @ by_camera / len(by_camera))
    whitening: Floats = axes / np.sqrt(variances + _WHITENING_SHRINKAGE * variances.mean())
    return whitening


def _crowding(embeddings: Floats, stranger_cosines: Floats) -> Floats:
    """A ridge regression from a face's embedding to how near its nearest strangers come."""
    nearest = closeness(np.sort(stranger_cosines)[:, -3:]).mean(axis=1)
    centred = embeddings - embeddings.mean(axis=0)
    ridge = centred.T @ centred + 4 * centred.var(axis=0).sum() * np.eye(centred.shape[1])
    weights = 5 * np.linalg.solve(ridge, centred.T @ nearest)  # to about 1, like the flaws
    return np.append(weights, -np.quantile(embeddings @ weights, 0.25)).astype(np.float32)
