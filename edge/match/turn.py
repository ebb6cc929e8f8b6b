"""Liveness for cameras without colour: the visitor turns their head, and the nose stands out."""

from collections import deque
from typing import NamedTuple

import numpy as np

from edge.arrays import Floats
from edge.camera.frame import Frame
from edge.faces.face import Face
from edge.faces.quality import badly_placed, nose_offset
from edge.match.parallax import View, measure_step, view_of

Sighting = tuple[Frame, Face]

_MEMORY = 3.0
_MIN_INTERVAL = 0.06
_MAX_GAP = 0.4
_MAX_JUMP = 0.5
_MAX_MISMATCH = 0.3
_MIN_SWEEP = 0.25
_MIN_PARALLAX = 0.04


class _Moment(NamedTuple):
    sighting: Sighting
    offset: float
    parallax: Floats


class Turn:
    """One per tracked face."""

    def __init__(self) -> None:
        self.proof: tuple[Sighting, ...] = ()
        self.flat = False
        self._moments: deque[_Moment] = deque()
        self._view: View | None = None
        self._proved_at = 0.0

    def follow(self, frame: Frame, face: Face) -> None:
        if frame.time - self._proved_at > _MEMORY:
            self.proof = ()
        last = self._moments[-1] if self._moments else None
        if last and frame.time - last.sighting[0].time < _MIN_INTERVAL:
            return
        before, self._view = self._view, view_of(frame.pixels, face)
        parallax: Floats = np.zeros(1)
        if last and before:
            step = measure_step(before, self._view)
            parallax = last.parallax + step.parallax
            if (
                frame.time - last.sighting[0].time > _MAX_GAP
                or face.distance_to(last.sighting[1]) > _MAX_JUMP
                or step.mismatch > _MAX_MISMATCH
            ):
                self._moments.clear()
                self.proof = ()
        self._moments.append(_Moment((frame, face), nose_offset(face)[0], parallax))
        while frame.time - self._moments[0].sighting[0].time > _MEMORY:
            self._moments.popleft()
        if not self.proof:
            self._judge(frame.time)

    def _judge(self, now: float) -> None:
        moments = list(self._moments)
        end = moments[-1]
        first = int(np.argmax([abs(end.offset - moment.offset) for moment in moments]))
        sweep = end.offset - moments[first].offset
        if abs(sweep) < _MIN_SWEEP or len(moments) - first < 4:
            return
        parallax = (np.sign(sweep) * (end.parallax - moments[first].parallax)).min()
        self.flat = bool(parallax < _MIN_PARALLAX)
        usable = [m.sighting for m in moments[first:] if not badly_placed(m.sighting[1])]
        if not self.flat and len(usable) > 1:
            self.proof, self._proved_at = (usable[0], usable[-1]), now
