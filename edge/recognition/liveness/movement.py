"""What one rotation of a face shows of its surface: its travel, regressed on its angle."""

import math
import statistics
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
    """How like a head's the movement is. The fold is the one that fits best."""

    relief: float
    """The share of a head's relief that no fold explains. About 0.7 for a head, 0 for paper."""
    nose: float
    """The same, if the paper may also twist and change its bend."""
    beyond_crease: float
    """As `relief`, against a freer fold. A gentle one leaves part of a crease as relief."""
    weakest_half: float
    """The least relief in any half of the face. A finger or a second print moves in only one."""
    strongest_half: float
    """The most. A finger that draws the detector's nose along moves further than a nose would."""
    balance: float
    """The weakest half over the strongest. A face behind holes moves only the eyes and mouth."""
    roundness: float
    """The curvature in the flattest direction, per eye distance. A cylinder has none."""
    evenness: float
    """The least relief beyond any fold, over the most. One fold explains much of a crease."""
    proportion: float
    """The angle over the angle that the face's overall curve shows. Bent paper is all curve."""
    signal: float
    """The relief's travel over the noise from one view to the next."""
    clarity: float
    """The relief's motion over the motion that a head does not explain."""
    coherence: float
    """The correlation over time between the relief's travel and the angle."""
    agreement: float
    """The correlation between the angle and the detector's nose. A nod's angle comes from the same
    pixels as its relief, so sliding glare can fake both. A turn always gives 1."""
    coverage: float
    """The share of the angle over which the relief was measured, between views that are alike.
    When one photo is drawn off another, the angle comes from views that are not."""
    seconds: float
    angle: float
    """Radians, between the rotation's two ends."""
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
    is_turn: bool
    """Otherwise it is a nod."""
    sightings: tuple[Sighting, ...]
    """On which to check identity, in order: the first view, and the rotation's ends and middle.
    Without the first, a face that was seen earlier could lend its relief to the others."""

    @property
    def ended(self) -> float:
        return self.sightings[-1][0].time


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
    pairs, noise = _compare(unexplained)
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
        bulge = slope @ np.array([travel.bulge[axis] for travel in travels])
        halves = slope @ np.array([travel.halves[axis] for travel in travels])
        noses = np.array([sample.view.nose[axis] for sample in samples])
        evidence = Evidence(
            relief=relief.min(),
            nose=min(slope @ np.array([travel.nose[axis] for travel in travels])),
            beyond_crease=min(slope @ np.array([travel.beyond_crease[axis] for travel in travels])),
            weakest_half=halves.min(),
            strongest_half=halves.max(),
            balance=halves.min() / max(halves.max(), 1e-3),
            roundness=(wide + tall) / 2 - np.hypot((wide - tall) / 2, skew),
            evenness=relief.min() / relief.max(),
            proportion=1 / max(bulge, 1e-3),
            signal=relief.min() * 2 / abs(slope).sum() / noise,
            clarity=min(relief / run.uncertainty(slope.astype(np.float32) @ unexplained)[axis]),
            coherence=min(relief * np.sqrt(spread / (abs(scatter) + 1e-12))),
            agreement=_correlation(angles, noses),
            coverage=2 / abs(slope).sum() / extents[axis],
            seconds=samples[-1].time - samples[0].time,
            angle=extents[axis],
            steps=steps[axis],
            relief_steps=np.ptp(typical) / (abs(np.diff(typical)).max() + 1e-9),
            smoothness=extents[axis] / np.sqrt(np.mean(np.diff(angles, 2) ** 2) + 1e-9),
            rigidity=1 / (strain + 1e-9),
        )
        views = sorted({0, *np.argsort(slope)[[0, len(samples) // 2, -1]]})
        sightings = tuple(samples[view].sighting for view in views)
        yield Movement(evidence, axis == 0, sightings)


def _correlation(first: Floats, second: Floats) -> float:
    """Pearson's, but 0 for a constant series."""
    first, second = first - first.mean(), second - second.mean()
    return float(first @ second / math.sqrt((first @ first) * (second @ second) + 1e-18))


def _compare(unexplained: Floats) -> tuple[Floats, float]:
    """A (views, views) Laplacian, for a regression on every pair of views, and the usual difference
    between successive views. A pair counts for less, the more it differs in ways that a rotation
    does not explain: a grimace, a hand, or a change of light."""
    products = (unexplained @ unexplained.T).astype(float)
    energies = products.diagonal()
    differences = abs(energies[:, None] + energies - 2 * products)
    weights = 1 / (differences + _ALIKE)
    noise = math.sqrt(statistics.median(differences.diagonal(1).tolist()) + 1e-9)
    return np.diag(weights.sum(axis=1)) - weights, noise
