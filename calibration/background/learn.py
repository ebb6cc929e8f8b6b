"""Learning how faces vary, from many people seen through the imitation cameras."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.utils.extmath import randomized_svd

from calibration.background import occluders
from calibration.background.cameras import CAMERAS
from calibration.background.crowd import Crowd
from calibration.background.statistics import Blocks, FaceStatistics
from calibration.subpattern import Labels, class_means
from edge.recognition.arrays import Floats, unit_length
from edge.recognition.features.encoder import NuisanceSubspace
from edge.recognition.features.occlusion import OcclusionDetector

_NUISANCE_DIRECTIONS = 64
# Shares of a map's height, from the top.
_UPPER_FACE = 5 / 8  # of a network's map: down to the bridge of the nose
_COVERED_ROWS = ((0.48, 1), (0.2, 0.4))  # of a chip: by a mask, and by sunglasses
_UPPER_FACE_WEIGHT = 0.3
_CLUSTERS = 64
_CLUSTER_SHARE = 0.025
_SMALLEST_CLUSTER = 10  # people, so that no centre is anybody's template
_POOLING_SHRINKAGE = 1.0
_OCCLUSION_REGULARISATION = 0.3


def learn_statistics(
    crowd: Crowd, grid: tuple[int, int] | None, cameras: Sequence[int] | None = None
) -> FaceStatistics:
    """`grid` is None for a network. Only the `cameras` shape the projections; by default, all."""
    known = [crowd.by_camera[camera] for camera in cameras or range(len(crowd.by_camera))]
    maps = np.array([samples.maps for samples in known])
    if grid:
        nuisance = learn_nuisance(maps, crowd.people)
        blocks, hides = _grid_blocks(grid)
    else:
        # A plain vector stays where it is: dlib's lie far from the origin, and were trained so.
        mean = maps.mean(axis=(0, 1)) * (maps.shape[2] > 1)
        nuisance = NuisanceSubspace(mean, np.zeros((mean.size, 0), np.float32))
        blocks, hides = _network_blocks(maps - mean)
    cleaned, _ = nuisance.split(np.concatenate(maps))
    scatter = blocks.scatter(cleaned, np.tile(crowd.people, len(maps)))
    faces = FaceStatistics(blocks, nuisance, scatter, _learn_occlusion(crowd, hides), np.zeros(0))
    return faces if grid else _with_clusters(faces, crowd)


def learn_nuisance(maps: Floats, people: Labels) -> NuisanceSubspace:
    """From (cameras, photos, ...) maps. Cameras and a person's different days count equally."""
    flat = maps.reshape(*maps.shape[:2], -1)
    photos = flat.mean(axis=0)
    counts = np.bincount(people)[people]
    repeated = counts > 1
    by_day = (photos - class_means(photos, people))[repeated]
    by_day *= np.sqrt(counts[repeated] / (counts[repeated] - 1))[:, None]
    by_camera = np.concatenate(flat - photos)
    changes = np.concatenate([part / len(part) ** 0.5 for part in (by_day, by_camera) if len(part)])
    _, _, directions = randomized_svd(changes, _NUISANCE_DIRECTIONS, n_iter=3, random_state=0)
    return NuisanceSubspace(maps.mean(axis=(0, 1)), np.ascontiguousarray(directions.T))


def _grid_blocks(grid: tuple[int, int]) -> tuple[Blocks, Floats]:
    """The blocks, and the share of each that a mask and sunglasses hide."""
    down, across = grid
    edges = np.linspace(0, 1, down + 1)
    hides = [np.diff(edges.clip(*rows)).repeat(across) * down for rows in _COVERED_ROWS]
    equal = np.ones(down * across, np.float32)
    return Blocks(np.array(grid), np.zeros(0), equal), np.array(hides, np.float32)


def _network_blocks(maps: Floats) -> tuple[Blocks, Floats]:
    """The whole face, and its upper part if the map has rows.

    A mask spoils the first and sunglasses the second. The whole face copes with sunglasses.
    """
    rows, columns = maps.shape[2:4]
    windows = [rows, round(_UPPER_FACE * rows)] if rows > 1 else [rows]
    positions = maps.reshape(*maps.shape[:2], rows * columns, -1)
    pooling = np.zeros((len(windows), rows * columns), np.float32)
    for weights, height in zip(pooling, windows, strict=True):
        weights[: height * columns] = _learn_pooling(positions[:, :, : height * columns])
    weights = np.array([1, _UPPER_FACE_WEIGHT], np.float32)[: len(windows)]
    hides = np.eye(2, len(windows), dtype=np.float32)
    return Blocks(np.array([len(windows), 1]), pooling, weights), hides


def _learn_pooling(blocks: Floats) -> Floats:
    """Z, from (cameras, photos, positions, channels): argmin Σ ‖ZᵀA - 1ᵀA₀‖² + λ‖Z - 1‖².

    A₀ is the same photo as taken. A few thousand photos cannot learn Z from nothing, so it is
    shrunk towards the network's own plain sum.
    """
    gram = sum(np.einsum("npc,nqc->pq", camera, camera, optimize=True) for camera in blocks)
    wanted = np.einsum("npc,nc->p", blocks.sum(axis=0), blocks[0].sum(axis=1), optimize=True)
    strength = _POOLING_SHRINKAGE * np.sum(gram) / len(wanted)
    return np.linalg.solve(gram + strength * np.eye(len(wanted)), wanted + strength)


def _learn_occlusion(crowd: Crowd, hides: Floats) -> OcclusionDetector:
    """A hand over the mouth is left out: it is neither a mask nor a bare face."""
    pairs = zip(CAMERAS.values(), crowd.by_camera, strict=True)
    shots = [(one.occluder, seen.maps) for one, seen in pairs if one.occluder is not occluders.hand]
    maps = np.concatenate([maps for _, maps in shots]).reshape(len(shots) * len(crowd.people), -1)
    mean = maps.mean(axis=0)
    maps -= mean
    length = float(np.linalg.norm(maps[::10], axis=1).mean())
    maps /= length
    weights, bias = [], []
    for cover in (occluders.mask, occluders.sunglasses):
        covered = np.repeat([occluder is cover for occluder, _ in shots], len(crowd.people))
        fit = LogisticRegression(C=1e5 * _OCCLUSION_REGULARISATION / len(maps), tol=1e-4)
        fit.fit(maps, covered)
        weights.append(fit.coef_[0] / length)
        bias.append(fit.intercept_[0] - mean @ weights[-1])
    return OcclusionDetector(np.array(weights, np.float32).T, np.array(bias, np.float32), hides)


def _with_clusters(faces: FaceStatistics, crowd: Crowd) -> FaceStatistics:
    as_taken = crowd.by_camera[0]
    centred = faces.nuisance.split(as_taken.maps)[0]
    embeddings = faces.blocks.pooling[0] @ centred.reshape(len(centred), -1, centred.shape[-1])
    _, one_each = np.unique(crowd.people, return_index=True)
    signatures = faces.encoder()(as_taken.take(one_each)).signatures
    cosines = (signatures @ signatures.T)[np.triu_indices(len(signatures), 1)]
    return replace(
        faces,
        clusters=_clusters(unit_length(embeddings[one_each])),
        impostor_mean=float(cosines.mean()),
        impostor_deviation=float(cosines.std()),
    )


def _clusters(people: Floats) -> Floats:
    """The means of the tightest neighbourhoods, from one unit embedding for each person."""
    size = max(round(_CLUSTER_SHARE * len(people)), _SMALLEST_CLUSTER)
    centres = people[np.argsort(-people @ people.T)[:, 1 : size + 1]].mean(axis=1)
    tightest: Floats = centres[np.argsort(-np.linalg.norm(centres, axis=1))[:_CLUSTERS]]
    return tightest
