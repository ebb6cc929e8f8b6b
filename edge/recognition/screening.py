"""Whom a snapshot may show, for erasing those of someone who is forgotten."""

from itertools import compress

import cv2
import numpy as np

from edge.domain.verdict import Reason
from edge.recognition.detection.align import CHIP_LANDMARKS, CHIP_SIDE
from edge.recognition.detection.face import Face
from edge.recognition.scoring.levels import Levels
from edge.recognition.visit.judge import Judge

_FACE_IN_CHIP = Face(np.full(2, CHIP_SIDE / 2), CHIP_SIDE, CHIP_SIDE, CHIP_LANDMARKS, 1)


def could_show(judge: Judge, jpeg: bytes) -> set[str]:
    """The residents whom a snapshot may show: all of them, if it is too poor to measure."""
    people = judge.manifest.people
    chip = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
    if chip is None or isinstance(sample := judge.sample(chip, _FACE_IN_CHIP), Reason):
        return set(people)
    matcher = judge.matcher
    [cosines] = matcher.templates.cosines(matcher.encoder(sample))
    unlike = cosines < Levels.of(matcher.encoder).stranger
    return set(compress(people, ~unlike))
