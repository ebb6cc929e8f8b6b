"""Liveness for cameras without colour: the visitor turns their head, and the nose stands out."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edge.recognition.camera.frame import Frame
from edge.recognition.detection.face import Face
from edge.recognition.detection.quality import badly_placed, nose_offset
from edge.recognition.liveness.parallax import Step, View, measure_step, view_of

Sighting = tuple[Frame, Face]

_MEMORY = 3.0
_MIN_INTERVAL = 0.06  # unless the head is quick, more steps would add only work
_MAX_GAP = 0.4
_MAX_JUMP = 0.6  # face widths
_MAX_MISMATCH = 0.15

# In eye distances. A sweep of 0.2 is a turn of about 30°.
_MIN_SWEEP = 0.18
_WAVER = 0.04
_MIN_PARALLAX = 0.05
_MIN_BULGE = 0.3
_MIN_ROUNDNESS = 0.12  # the bulge in its weakest direction; paper curves only one way at a time
_MIN_STEPS = 3
_FLAT_SWEEP = 0.25
_FLAT_PARALLAX = 0.02


class _Moment(NamedTuple):
    sighting: Sighting
    view: View
    offset: float
    step: Step | None
    """From the moment before, if the one led smoothly to the other."""


class Turn:
    """One per tracked face."""

    def __init__(self) -> None:
        self.proof: tuple[Sighting, ...] = ()
        """Two or three sightings from within a real turn, on which to check identity."""
        self.flat = False
        """The landmarks swept as in a turn, but the nose did not stand out."""
        self._moments: deque[_Moment] = deque()
        self._judged_at = -math.inf

    def follow(self, frame: Frame, face: Face) -> None:
        """For every frame that shows the face, however far it is turned."""
        broken = self._breaks(frame, face)
        if broken:
            self._moments.clear()
        if broken or frame.time - self._judged_at > _MEMORY:
            self.proof, self.flat = (), False
        last = self._moments[-1] if self._moments else None
        offset = nose_offset(face)[0]
        soon = last and frame.time - last.sighting[0].time < _MIN_INTERVAL
        if last and soon and abs(offset - last.offset) < _WAVER:
            return
        view = view_of(frame.pixels, face)
        step = measure_step(last.view, view) if last else None
        if step and not step.mismatch < _MAX_MISMATCH:  # another picture, or something in front
            self._moments.clear()
            self.proof, step = (), None
        self._moments.append(_Moment((frame, face), view, offset, step))
        while frame.time - self._moments[0].sighting[0].time > _MEMORY:
            self._moments.popleft()
        for side in (-1, 1):
            self._judge(_sweep_towards(side, self._moments), side)

    def _breaks(self, frame: Frame, face: Face) -> bool:
        if not self._moments:
            return False
        last_frame, last_face = self._moments[-1].sighting
        in_time = 0 <= frame.time - last_frame.time <= _MAX_GAP
        return not (in_time and face.distance_to(last_face) <= _MAX_JUMP)

    def _judge(self, sweep: Sequence[_Moment], side: int) -> None:
        """`sweep` runs back in time. Each of its stretches that ends now may be the turn."""
        travel = side * np.array([sweep[0].offset - moment.offset for moment in sweep[1:]])
        steps = [moment.step for moment in sweep[:-1] if moment.step]
        if len(steps) < _MIN_STEPS or travel.max() < _MIN_SWEEP:
            return
        gains = side * np.array([step.parallax for step in steps])
        # The best step does not count: a cut between two photos has all its parallax in one.
        parallax = (gains.cumsum(axis=0) - np.maximum.accumulate(gains)).min(axis=1)
        bulge = side * np.cumsum([step.bulge for step in steps], axis=0)
        solid = (
            (np.arange(len(steps)) + 1 >= _MIN_STEPS)
            & (travel >= _MIN_SWEEP)
            & (parallax >= _MIN_PARALLAX)
            & (bulge[:, 0, 0] >= _MIN_BULGE)
            & (np.linalg.eigvalsh(bulge)[:, 0] >= _MIN_ROUNDNESS)
        )
        now = sweep[0].sighting[0].time
        if solid.any():
            if proof := _witnesses(sweep[np.flatnonzero(solid)[-1] + 1 :: -1]):
                self.proof, self.flat, self._judged_at = proof, False, now
                self._moments = deque([sweep[0]])  # the next proof takes a turn of its own
        elif not self.proof and travel.max() >= _FLAT_SWEEP and parallax.max() < _FLAT_PARALLAX:
            self.flat, self._judged_at = True, now


def _sweep_towards(side: int, moments: Sequence[_Moment]) -> list[_Moment]:
    """The latest moments, newest first, back to where the nose last set off towards that side."""
    sweep: list[_Moment] = []
    furthest_back = math.inf
    for moment in reversed(moments):
        furthest_back = min(furthest_back, side * moment.offset)
        if side * moment.offset > furthest_back + _WAVER:
            break
        sweep.append(moment)
    return sweep


def _witnesses(turn: Sequence[_Moment]) -> tuple[Sighting, ...]:
    """The first and last sightings that can be recognised, and the most frontal between them."""
    usable = [moment for moment in turn if not badly_placed(moment.sighting[1])]
    if len(usable) < 2:
        return ()
    between = sorted(usable[1:-1], key=lambda moment: abs(moment.offset))[:1]
    return tuple(moment.sighting for moment in (usable[0], *between, usable[-1]))
