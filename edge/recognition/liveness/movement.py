"""What one rotation of a face shows of its surface: its travel, regressed on its angle."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from edge.recognition.arrays import Floats
from edge.recognition.liveness.motion import Run, Sample, Sighting

_MIN_VIEWS = 4
_MIN_ANGLE = 0.06  # radians; any less is lost in the landmarks' jitter
_MIN_STEPS = 1.8
_MIN_RELIEF = 0.25
_ALIKE = 1e-3  # two views that differ by less are weighed as if they differed by this


class Evidence(NamedTuple):
    """Each rises with the likeness to a head. The fold is the one that fits best."""

    relief: float
    """The share of a head's relief that no fold explains. About 0.7 for a head, 0 for paper."""
    nose: float
    """The same, if the paper may also twist and change its bend."""
    roundness: float
    """The curvature in the flattest direction, per eye distance. A cylinder has none."""
    clarity: float
    """The relief's motion over the motion that a head does not explain."""
    coherence: float
    """The correlation over time between the relief's travel and the angle."""
    views: float
    steps: float
    """The whole rotation over its largest step. A cut between two photos is one step."""
    relief_steps: float
    """The same for the relief's travel. A photo that is drawn aside uncovers the nose at once."""
    smoothness: float
    """The whole rotation over its jitter. A head has inertia, and noise has none."""
    rigidity: float
    """One over the face's stretch and shear. Paper must tilt far to show a little parallax."""


class Movement(NamedTuple):
    evidence: Evidence
    angle: float
    """Radians, between its two ends."""
    is_turn: bool
    """Otherwise it is a nod."""
    sightings: tuple[Sighting, ...]
    """Its two ends and its middle, on which to check identity."""


def movements(run: Run, samples: Sequence[Sample]) -> Iterator[Movement]:
    """The turn and the nod in some successive samples, if they are worth measuring."""
    if len(samples) < _MIN_VIEWS:
        return
    poses = np.array([sample.pose for sample in samples]).T
    extents = poses.max(axis=1) - poses.min(axis=1)
    steps = extents / (abs(np.diff(poses)).max(axis=1) + 1e-9)
    axes = np.flatnonzero((extents >= _MIN_ANGLE) & (steps >= _MIN_STEPS))
    if not axes.size:
        return
    travels = [sample.travel for sample in samples]
    unexplained = np.array([travel.unexplained for travel in travels])
    pairs = _laplacian(unexplained)
    for axis in axes:
        angles = poses[axis]
        spread = angles @ pairs @ angles
        slope = angles @ pairs / spread  # the weights that give a series' change per radian
        reliefs = np.array([travel.relief[axis] for travel in travels]).T
        relief, typical = reliefs @ slope, reliefs.mean(axis=0)
        if relief.min() < _MIN_RELIEF:
            continue
        smooth = np.array([travel.smooth for travel in travels])
        stretch, shear = smooth[:, 0, 0] - smooth[:, 1, 1], smooth[:, 0, 1] + smooth[:, 1, 0]
        strain = np.hypot(np.ptp(stretch), np.ptp(shear))
        scatter = (reliefs @ pairs * reliefs).sum(axis=1)
        wide, skew, tall = slope @ smooth[:, axis, 2:]
        evidence = Evidence(
            relief=relief.min(),
            nose=min(slope @ np.array([travel.nose[axis] for travel in travels])),
            roundness=(wide + tall) / 2 - np.hypot((wide - tall) / 2, skew),
            clarity=min(relief / run.uncertainty(slope.astype(np.float32) @ unexplained)[axis]),
            coherence=min(relief * np.sqrt(spread / (abs(scatter) + 1e-12))),
            views=len(samples),
            steps=steps[axis],
            relief_steps=np.ptp(typical) / (abs(np.diff(typical)).max() + 1e-9),
            smoothness=extents[axis] / np.sqrt(np.mean(np.diff(angles, 2) ** 2) + 1e-9),
            rigidity=1 / (strain + 1e-9),
        )
        ends = sorted(np.argsort(slope)[[0, len(samples) // 2, -1]])
        sightings = tuple(samples[end].sighting for end in ends)
        yield Movement(evidence, extents[axis], axis == 0, sightings)


def _laplacian(unexplained: Floats) -> Floats:
    """(views, views), for a regression on every pair of views. A pair counts for less, the more it
    differs in ways that a rotation does not explain: a grimace, a hand, or a change of light."""
    products = (unexplained @ unexplained.T).astype(float)
    energies = products.diagonal()
    weights = 1 / (abs(energies[:, None] + energies - 2 * products) + _ALIKE)
    return np.asarray(np.diag(weights.sum(axis=1)) - weights)
