"""Bringing measured photos, and whole clips, before the door's own decision."""

import itertools
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from calibration.evaluation.shots import Shot
from edge.domain.verdict import Reason, Verdict
from edge.recognition.arrays import Floats, Pixels
from edge.recognition.bundle.contents import Bundle
from edge.recognition.camera.files import read_frames
from edge.recognition.camera.frame import Frame
from edge.recognition.detection.face import Face
from edge.recognition.features.sample import Samples
from edge.recognition.scoring.levels import Levels
from edge.recognition.scoring.matcher import Matcher
from edge.recognition.visit.attempts import AttemptLimiter
from edge.recognition.visit.evidence import LOOKS_PER_TRY, Look, Visit
from edge.recognition.visit.judge import Judge
from edge.recognition.visit.replay import decide
from edge.system.errors import UnreadableError
from edge.system.settings.faces import FacePolicy

_BATCH = 256  # faces
_BYTES_KEPT = 192 << 20  # of each clip in play


def decide_photos(bundle: Bundle, shots: Sequence[Shot]) -> Iterator[Verdict]:
    """Each is a visit of its own, which shows that frame for one try."""
    usable = [shot.samples for shot in shots if shot.samples and not shot.hindrance]
    scored = _score_faces(bundle.matcher, usable)
    people, threshold = bundle.manifest.people, bundle.manifest.threshold
    levels = Levels.of(bundle.matcher.encoder)
    for shot in shots:
        if shot.hindrance or not people:
            yield Verdict(shot.hindrance or Reason.NO_MATCH, 0)
            continue
        scores, signature, flaw = next(scored)
        visit = Visit(people, threshold, AttemptLimiter(levels), 0)
        look = Look(0, scores, shot.objection, signature, flaw)
        said = [visit.add(look) for _ in range(LOOKS_PER_TRY)]
        yield said[-1] or visit.refusal(0, leaving=True) or Verdict(Reason.TOO_BRIEF, 0)


def _score_faces(
    matcher: Matcher, faces: Sequence[Samples]
) -> Iterator[tuple[Floats, Floats, Reason | None]]:
    """Each face's scores, its signature and its flaw."""
    for start in range(0, len(faces), _BATCH):
        features = matcher.encoder(Samples.join(faces[start : start + _BATCH]))
        for row, scores in enumerate(matcher.scores(features)):
            yield scores, features.signatures[row], matcher.encoder.flaw_of(features, row)


class ClipJudge(Judge):
    """Plays one clip to many households, and runs the networks only on what is new to it."""

    def __init__(self, bundle: Bundle, clip: Path) -> None:
        super().__init__(bundle, FacePolicy())
        self._clip = clip
        self._kept: list[Frame] = []
        self._is_whole = False
        for owner, name in (
            (self.detector, "search"),
            (self.detector, "close_up"),
            (self, "sample"),
        ):
            setattr(owner, name, _remembering(getattr(owner, name)))

    def decide_at(self, bundle: Bundle) -> Verdict:
        self.manifest, self.matcher = bundle.manifest, bundle.matcher
        if not self.manifest.people:
            return Verdict(Reason.NO_MATCH, 0)
        try:
            return decide(self, self._frames())
        except UnreadableError:  # past the part that was read for enrolment
            return Verdict(Reason.UNREADABLE, 0)

    def _frames(self) -> Iterator[Frame]:
        """Decoding costs most, so the start of the clip is kept, and all of a short one."""
        yield from self._kept
        if self._is_whole:
            return
        is_keeping = True
        for frame in itertools.islice(read_frames(self._clip), len(self._kept), None):
            is_keeping = is_keeping and len(self._kept) * frame.pixels.nbytes < _BYTES_KEPT
            if is_keeping:
                self._kept.append(frame)
            yield frame
        self._is_whole = is_keeping


def _remembering(step: Callable[[Pixels, Any], Any]) -> Callable[[Pixels, Face | float], Any]:
    results = {}

    def remembered(pixels: Pixels, where: Face | float) -> Any:
        place = where.landmarks.tobytes() if isinstance(where, Face) else where
        key = zlib.crc32(np.ascontiguousarray(pixels).data), place
        if key not in results:
            results[key] = step(pixels, where)
        return results[key]

    return remembered
