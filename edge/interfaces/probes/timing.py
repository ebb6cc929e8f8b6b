"""How long the networks take on this board, on a synthetic frame."""

import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from edge.domain.verdict import Reason
from edge.interfaces.probes.requests import TimePipeline, Timings
from edge.recognition.camera.frame import Frame
from edge.recognition.detection.align import CHIP_LANDMARKS, CHIP_SIDE
from edge.recognition.detection.face import Face
from edge.recognition.visit.judge import Judge
from edge.service.gallery_loader import load_gallery
from edge.system.errors import FacelatchError
from edge.system.settings.faces import FacePolicy

_WIDTH, _HEIGHT = 1024, 768  # as from a Pi camera
_RUNS = 5


def time_pipeline(request: TimePipeline) -> Timings:
    policy = request.config.faces
    judge = Judge(load_gallery(Path(os.fsdecode(request.encoded_bundle_path))), policy)
    judge.rehearse()
    pixels = np.random.default_rng(0).integers(64, 192, (_HEIGHT, _WIDTH, 3), np.uint8)
    centre = np.array([_WIDTH, _HEIGHT]) / 2
    face = Face(centre, CHIP_SIDE, CHIP_SIDE, CHIP_LANDMARKS + centre - CHIP_SIDE / 2, 1)
    narrowest = min(policy.min_width, FacePolicy().min_width) * _WIDTH

    def look() -> None:
        """Not `Judge.look`, which does no work for a face outside the owner's zone."""
        sample = judge.sample(pixels, face)
        if isinstance(sample, Reason):
            raise FacelatchError(f"the test frame was refused as {sample}. Install again.")
        judge.objection(Frame(pixels, 0), face)
        judge.matcher.scores(judge.matcher.encoder(sample))

    return Timings(
        search=_milliseconds(lambda: judge.detector.search(pixels, narrowest)),
        # On a real face a close-up goes on to a second, mirrored pass.
        follow=2 * _milliseconds(lambda: judge.detector.close_up(pixels, face)),
        look=_milliseconds(look),
        faces=len(judge.manifest.people),
    )


def _milliseconds(work: Callable[[], object]) -> float:
    """Processor time, which a door running alongside does not inflate."""
    spans = []
    for _ in range(_RUNS):
        began = time.process_time()
        work()
        spans.append(time.process_time() - began)
    return 1000 * statistics.median(spans)
