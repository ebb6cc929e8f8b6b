"""Measuring each file once, as far as that does not depend on who is enrolled."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from calibration.background.crowd import central_face
from calibration.evaluation.collection import without
from calibration.inputs import TrainingInputs
from calibration.parallel import read_each
from calibration.photos.album import Album
from calibration.trainer import fit_bundle
from edge.domain.verdict import Reason
from edge.recognition.arrays import Pixels
from edge.recognition.camera.files import read_frames
from edge.recognition.camera.frame import Frame
from edge.recognition.detection.align import cut_chip
from edge.recognition.detection.face import Face
from edge.recognition.detection.orientation import is_upturned
from edge.recognition.enrolment.figures import FigureFinder
from edge.recognition.enrolment.thumbnail import thumbnail
from edge.recognition.features.sample import Samples
from edge.recognition.visit.judge import Judge
from edge.system.settings.faces import FacePolicy, Liveness


@dataclass(frozen=True)
class Shot:
    """The labelled subject of one file."""

    samples: Samples | None
    """To enrol. None without a usable face."""
    thumbnail: bytes | None = None
    hindrance: Reason | None = None
    """Why the door would not judge this photo."""
    objection: Reason | None = None
    """Why it would doubt that the photo's face is live."""
    is_clip: bool = False


@dataclass(frozen=True)
class Corpus:
    album: Album
    shots: dict[Path, Shot]
    """In the album's order."""


class Meter:
    def __init__(self, inputs: TrainingInputs) -> None:
        self._judge = Judge(fit_bundle({}, inputs), FacePolicy())
        self._sample = self._judge.sample
        self._find_figures = FigureFinder(self._judge.detector, self._sample, inputs.agreement())

    def __call__(self, path: Path) -> Shot:
        opening = list(itertools.islice(read_frames(path), 2))
        return self.photo(opening[0].pixels) if len(opening) == 1 else self._clip(path)

    def subject(self, pixels: Pixels) -> Face | None:
        """Of several faces, the central one; or the widest, if none is near the centre."""
        detector = self._judge.detector
        faces = detector.find(pixels, self._judge.policy.min_width * pixels.shape[1])
        central = central_face(detector, pixels) if len(faces) > 1 else None
        return central or next(iter(faces), None)

    def photo(self, pixels: Pixels) -> Shot:
        face = self.subject(pixels)
        if face is None:
            return Shot(None, hindrance=Reason.NO_FACE)
        frame, picture = Frame(pixels, 0), thumbnail(cut_chip(pixels, face.landmarks))
        if is_upturned(self._judge.detector, pixels, face):
            return Shot(None, picture, Reason.UPTURNED)
        hindrance, samples = self._judge.not_asking(frame, face), self._sample(pixels, face)
        if isinstance(samples, Reason):
            return Shot(None, picture, hindrance or samples)
        if hindrance:
            return Shot(samples, picture, hindrance)
        if self._judge.mode is Liveness.TURN:  # as in `identify`, a photo gets texture alone
            return Shot(samples, picture, Reason.TURN_HEAD)
        return Shot(samples, picture, objection=self._judge.objection(frame, face))

    def _clip(self, path: Path) -> Shot:
        figures = self._find_figures(path).figures
        if not figures:
            return Shot(None, is_clip=True)
        return Shot(figures[0].samples, figures[0].thumbnail, is_clip=True)


def measure_corpus(album: Album, measure: Callable[[Path], Shot]) -> Corpus:
    paths = [path for own in album.files.values() for path in own]
    found = dict(zip(paths, read_each("Reading", paths, measure), strict=True))
    return Corpus(
        without(album, {path: why for path, why in found.items() if isinstance(why, str)}),
        {path: shot for path, shot in found.items() if isinstance(shot, Shot)},
    )
