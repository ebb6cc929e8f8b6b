"""The people who appear in one photo or clip."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import numpy as np

from edge.domain.verdict import Reason
from edge.recognition.arrays import Floats, Pixels, unit_length
from edge.recognition.camera.files import read_frames
from edge.recognition.camera.frame import Frame
from edge.recognition.detection.align import cut_chip
from edge.recognition.detection.detect import Detector
from edge.recognition.detection.face import Face
from edge.recognition.detection.orientation import is_upturned
from edge.recognition.detection.quality import Flaws
from edge.recognition.enrolment.agreement import Agreement
from edge.recognition.enrolment.portraits import portrait
from edge.recognition.enrolment.thumbnail import thumbnail
from edge.recognition.features.occlusion import MOUTH
from edge.recognition.features.sample import Sampler, Samples

Kind = TypeVar("Kind")

CLIP_SECONDS = 20
"""The rest of a longer clip is not read."""
MAX_FACES = 30

_CLIP_STEP = 0.19
_SAMPLES_KEPT = 12
_SMALLEST_FACE = 0.03  # of the long side
_CUT_OFF_PROMINENCE = 0.3


@dataclass(eq=False)
class Figure:
    """One person's face in a photo, or their faces through a clip."""

    path: Path
    thumbnail: bytes
    """Of the first sighting."""
    signature: Floats
    face: Face
    """The latest sighting."""
    sightings: list[Samples] = field(default_factory=list)
    portraits: list[bytes] = field(default_factory=list)
    """One for each sighting, if they were asked for."""
    prominence: float = 0.0

    @property
    def samples(self) -> Samples:
        return Samples.join(self.spread(self.sightings))

    @staticmethod
    def spread(sightings: list[Kind]) -> list[Kind]:
        count = len(sightings)
        if count <= _SAMPLES_KEPT:
            return sightings
        places = np.linspace(0, count - 1, _SAMPLES_KEPT).round().astype(int)
        return [sightings[index] for index in places]

    @property
    def is_poor(self) -> bool:
        flaws = Flaws(*self.samples.flaws.mean(axis=0))
        return max(flaws.blur, flaws.dark, flaws.shadow, flaws.turn, flaws.doubt) > 0.6


@dataclass
class Scene:
    path: Path
    figures: list[Figure] = field(default_factory=list)
    """Most prominent first."""
    problem: Reason = Reason.NO_FACE
    """What was wrong with a face that could not be used."""
    rival_prominence: float = 0.0
    """Of unusable faces beside usable ones. Such a face may be the one that was meant."""


class FigureFinder:
    def __init__(
        self, detector: Detector, sample: Sampler, agreement: Agreement, *, portraits: bool = False
    ) -> None:
        self._portraits = portraits
        self._detector = detector
        self._sample = sample
        self._agreement = agreement

    def __call__(self, path: Path) -> Scene:
        scene = Scene(path)
        for frame in _spaced(read_frames(path)):
            self._add(frame.pixels, scene)
        for figure in scene.figures:
            figure.sightings = figure.spread(figure.sightings)
            figure.portraits = figure.spread(figure.portraits)
        scene.figures.sort(key=lambda figure: -figure.prominence)
        return scene

    def _add(self, pixels: Pixels, scene: Scene) -> None:
        faces = self._detector.find(pixels, _SMALLEST_FACE * max(pixels.shape))[:MAX_FACES]
        free = list(scene.figures)  # nobody is in one frame twice
        rivals = [0.0]
        for face in faces:
            sample = self._measure(pixels, face)
            if isinstance(sample, Reason):
                scene.problem = sample
                rivals.append(_prominence(face, pixels))
                continue
            signature = self._agreement.signature(sample)
            figure = self._same_figure(free, face, signature)
            if figure is None:
                picture = thumbnail(cut_chip(pixels, face.landmarks))
                figure = Figure(scene.path, picture, signature, face)
                scene.figures.append(figure)
            else:
                free.remove(figure)
                figure.face = face
                figure.signature = unit_length(len(figure.sightings) * figure.signature + signature)
            figure.sightings.append(sample)
            if self._portraits:
                figure.portraits.append(portrait(pixels, face))
            figure.prominence += _prominence(face, pixels)
        if len(faces) > 1:
            scene.rival_prominence += max(rivals)

    def _measure(self, pixels: Pixels, face: Face) -> Samples | Reason:
        """Upturned faces look alike, and a masked one would make a template of half a face."""
        if is_upturned(self._detector, pixels, face):
            return Reason.UPTURNED
        sample = self._sample(pixels, face)
        if isinstance(sample, Reason):
            return sample
        occlusion = self._agreement.encoder.occlusion
        [covered] = occlusion.is_covered(occlusion.chances(sample.maps))
        return Reason.COVERED if covered[MOUTH] else sample

    def _same_figure(self, known: list[Figure], face: Face, signature: Floats) -> Figure | None:
        """A face that has stayed in its place need not look as much like itself."""
        levels = self._agreement.levels
        for figure in sorted(known, key=lambda figure: -(figure.signature @ signature)):
            in_place = face.distance_to(figure.face) < 0.6
            if figure.signature @ signature >= (levels.different if in_place else levels.same):
                return figure
        return None


def _spaced(frames: Iterator[Frame]) -> Iterator[Frame]:
    last = -math.inf
    for frame in frames:
        if frame.time > CLIP_SECONDS:
            return
        if frame.time - last >= _CLIP_STEP:
            last = frame.time
            yield frame


def _prominence(face: Face, pixels: Pixels) -> float:
    """Nobody frames their subject half out of the picture."""
    overhang = face.width / 2 - min(face.centre[0], pixels.shape[1] - face.centre[0])
    return face.width * (_CUT_OFF_PROMINENCE if overhang > 0 else 1)
