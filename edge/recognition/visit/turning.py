"""Binding a head turn to an identity."""

import numpy as np

from edge.domain.verdict import Reason
from edge.recognition.arrays import Floats
from edge.recognition.camera.frame import Frame
from edge.recognition.detection.face import Face
from edge.recognition.liveness.turn import Sighting, Turn
from edge.recognition.visit.evidence import SUPPORT, Look
from edge.recognition.visit.judge import Judge


class TurningFace:
    """One per track. It yields looks only after a turn, and only for whoever made that turn."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._turn = Turn()
        self._scored: tuple[Sighting, ...] = ()
        self._ceiling: Floats | None = None

    def follow(self, frame: Frame, face: Face) -> None:
        self._turn.follow(frame, face)

    def look(self, frame: Frame, face: Face) -> Look | Reason:
        if self._turn.proof is not self._scored:
            self._scored = self._turn.proof
            looks = [self._judge.look(*sighting) for sighting in self._scored]
            scores = [look.scores for look in looks if isinstance(look, Look)]
            self._ceiling = (
                np.min(scores, axis=0) + SUPPORT if 0 < len(scores) == len(looks) else None
            )
        if self._ceiling is None:
            hindrance = self._judge.not_asking(frame, face)
            if hindrance in (Reason.TOO_FAR, Reason.OUTSIDE_ZONE):
                return hindrance
            return Reason.SPOOF if self._turn.flat else Reason.TURN_HEAD
        look = self._judge.look(frame, face)
        if isinstance(look, Reason):
            return look
        return look._replace(scores=np.minimum(look.scores, self._ceiling))
