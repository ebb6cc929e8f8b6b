"""A face's motion over the last few seconds, measured view by view."""

from collections import deque
from typing import NamedTuple

import numpy as np

from edge.recognition.arrays import Floats
from edge.recognition.camera.frame import Frame
from edge.recognition.detection.face import Face
from edge.recognition.liveness.parallax import Parallax, Travel
from edge.recognition.liveness.registration import Reference, Registered, View, X, view_of

Sighting = tuple[Frame, Face]

MEMORY_SECONDS = 4.0
_MAX_GAP = 0.4  # seconds
_MAX_MISMATCH = 0.2  # more is another picture, or something in front of the face
_MAX_NOSE_JUMP = 0.13  # eye distances between successive views; more is a cut between two photos
_NOSE_PER_RADIAN = 0.5  # how far the detector's nose tip moves, in eye distances
# A reference view serves until the face differs from it by this much.
_STALE_MISMATCH, _STALE_STRAIN, _STALE_NOSE = 0.06, 0.15, 0.12


class Sample(NamedTuple):
    sighting: Sighting
    view: View
    travel: Travel
    """Since the first view of the unbroken run."""
    time: float
    pose: tuple[float, float]
    """Yaw and pitch in radians, were this a head. Yaw is the detector's, so noise that looks like
    a relief cannot also look like a turn. The landmarks show pitch too poorly to measure it."""


def _sample(sighting: Sighting, view: View, travel: Travel) -> Sample:
    pose = float(view.nose[0]) / _NOSE_PER_RADIAN, float(travel.bulge[1])
    return Sample(sighting, view, travel, sighting[0].time, pose)


class Run:
    """Successive views of one face, each of which follows from the one before."""

    def __init__(self, sighting: Sighting) -> None:
        view = view_of(sighting[0].pixels, sighting[1])
        self._refer_to(view)
        self._origin = _sample(sighting, view, self._parallax.travel(np.zeros_like(X)))
        self.samples = deque([self._origin])
        self.began = self._origin.time

    def extend(self, sighting: Sighting) -> bool:
        """Add a view. False if the run is broken, and a new one must begin."""
        last, (frame, face) = self.samples[-1], sighting
        view = view_of(frame.pixels, face)
        waited = frame.time - last.time
        if not (0 < waited <= _MAX_GAP and abs(view.nose - last.view.nose).max() < _MAX_NOSE_JUMP):
            return False
        found = self._reference.register(view, _MAX_MISMATCH)
        if self._origin is not last and not (found and self._is_fresh(found, view)):
            self._refer_to(last.view)
            self._origin = last
            found = self._reference.register(view, _MAX_MISMATCH)
        if found is None:
            return waited < _MAX_GAP / 2  # a hand may be passing
        if self._origin is last:
            self._noise = found.mismatch
        travel = self._origin.travel.plus(self._parallax.travel(found.change))
        self.samples.append(_sample(sighting, view, travel))
        while frame.time - self.samples[0].time > MEMORY_SECONDS:
            self.samples.popleft()
        return True

    def uncertainty(self, unexplained: Floats) -> Floats:
        """(2, folds): the relief's travel that so much unexplained motion would amount to."""
        energy = self._reference.motion_energy(unexplained) + 1e-7
        return np.asarray(np.sqrt(self._parallax.variance * energy))

    def _refer_to(self, view: View) -> None:
        self._reference = Reference(view)
        self._parallax = Parallax(self._reference)
        self._noise = 0.0

    def _is_fresh(self, found: Registered, view: View) -> bool:
        return bool(
            found.mismatch < 2 * self._noise + _STALE_MISMATCH
            and found.strain < _STALE_STRAIN
            and abs(view.nose[0] - self._origin.view.nose[0]) < _STALE_NOSE
        )
