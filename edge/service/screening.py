"""The process behind `edge.service.snapshots`. It prints the digest of each snapshot that clearly
shows none of the people named."""

import sys
from itertools import compress

import cv2
import msgspec
import numpy as np

from edge.domain.verdict import Reason
from edge.recognition.bundle.contents import load_bundle
from edge.recognition.detection.align import CHIP_LANDMARKS, CHIP_SIDE
from edge.recognition.detection.face import Face
from edge.recognition.scoring.levels import Levels
from edge.recognition.visit.judge import Judge
from edge.service.snapshots import Screening, digest
from edge.system.paths_in_json import decode_path
from edge.system.settings.faces import FacePolicy, Liveness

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


def screen(job: Screening) -> None:
    judge = Judge(load_bundle(job.bundle), FacePolicy(liveness=Liveness.OFF))
    if not job.names <= set(judge.manifest.people):
        return  # with no template to compare, any snapshot may be theirs
    for jpeg in job.snapshots:
        if not job.names & could_show(judge, jpeg):
            print(digest(jpeg).decode(), flush=True)  # the parent may stop waiting at any time


if __name__ == "__main__":
    screen(msgspec.json.decode(sys.stdin.buffer.read(), type=Screening, dec_hook=decode_path))
