"""The depth check: whatever way a head moves, its parallax shows that it is not flat."""

import bisect
import math
from collections.abc import Iterator, Sequence

import numpy as np

from edge.recognition.camera.frame import Frame
from edge.recognition.detection.face import Face
from edge.recognition.detection.quality import badly_placed
from edge.recognition.liveness.depth_models import MODELS, DepthModel
from edge.recognition.liveness.motion import MEMORY_SECONDS, Run
from edge.recognition.liveness.movement import Movement, movements

_SAMPLE_SECONDS = 0.06
_REST_SECONDS = 0.3  # after a proof, another would add only work
_WINDOWS = (0.5, 1.2, MEMORY_SECONDS)  # the short ones find a clean movement between grimaces


class DepthCheck:
    """One per tracked face."""

    def __init__(self, models: Sequence[DepthModel] = MODELS) -> None:
        self._models = models
        self._run: Run | None = None
        self._sampled_at = self._proven_at = -math.inf

    def follow(self, frame: Frame, face: Face) -> Movement | None:
        """Call for every frame that shows the face. Gives a movement that proves depth."""
        # Evidence from a face that cannot be recognised could be lent to anyone.
        if 0 <= frame.time - self._sampled_at < _SAMPLE_SECONDS or badly_placed(face):
            return None
        self._sampled_at = frame.time
        if not (self._run and self._run.extend((frame, face))):
            self._run = Run((frame, face))
        if 0 <= frame.time - self._proven_at < _REST_SECONDS:
            return None
        proof = next(filter(self._is_solid, _recent_movements(self._run)), None)
        if proof:
            self._proven_at = frame.time
        return proof

    def angle_since(self, time: float) -> float | None:
        """Radians through which the face has turned or nodded. None if it was lost meanwhile."""
        if self._run is None or self._run.began > time + 2 * _SAMPLE_SECONDS:
            return None
        poses = np.array([sample.pose for sample in self._run.samples if sample.time >= time])
        if len(poses) < 3:
            return 0.0
        steadied = np.sort([poses[:-2], poses[1:-1], poses[2:]], axis=0)[1]
        return float(np.ptp(steadied, axis=0).max())

    def _is_solid(self, movement: Movement) -> bool:
        return any(model.accepts(movement) for model in self._models)


def _recent_movements(run: Run) -> Iterator[Movement]:
    samples = list(run.samples)
    times = [sample.time for sample in samples]
    starts = {bisect.bisect_left(times, times[-1] - window) for window in _WINDOWS}
    for start in sorted(starts, reverse=True):
        yield from movements(run, samples[start:])
