"""A labelled folder as one array of grey pictures."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from calibration import console
from calibration.evaluation.collection import open_collection
from calibration.networks.sources import DETECTOR, ModelStore
from calibration.parallel import read_each
from calibration.subpattern import Labels
from calibration.wording import counted, listed
from edge.recognition.arrays import Floats, Pixels
from edge.recognition.camera.files import read_frames
from edge.recognition.detection.align import cut_chip
from edge.recognition.detection.detect import Detector
from edge.recognition.detection.face import Face
from edge.system.errors import FacelatchError, UnreadableError

_FACE_SIDE = 100
_MAX_AREA = 12_500  # ORL's and USTB's pictures fit as they are
_SIDE_STEP = 4  # so that every published grid divides both sides
_SIDES = 16, 256


@dataclass(frozen=True)
class Pictures:
    grey: Floats
    """(count, rows, columns), from 0 to 255. Each person's are together, in name order."""
    people: Labels
    """Indices into `names`."""
    names: list[str]

    @property
    def counts(self) -> Labels:
        return np.bincount(self.people)

    def only(self, kept: NDArray[np.bool_]) -> Self:
        """`kept` has one entry for each person."""
        rows = kept[self.people]
        names = [name for name, keep in zip(self.names, kept, strict=True) if keep]
        return type(self)(self.grey[rows], (np.cumsum(kept) - 1)[self.people[rows]], names)

    def with_at_least(self, least: int) -> Self:
        enough = self.counts >= least
        _insist_on_two(dict(zip(self.names, self.counts.tolist(), strict=True)), least)
        return self if enough.all() else self.only(enough)


def load_detector(models: Path | None) -> Detector:
    return Detector(ModelStore(models).onnx(DETECTOR))


def read_pictures(folder: Path, detector: Detector | None = None) -> Pictures:
    """With a detector, aligned faces; without, whole pictures stretched to their median shape.

    Copies are left out, since one could be tested on its twin. A clip gives its first frame.
    """
    album = open_collection(folder)
    _insist_on_two({name: len(own) for name, own in album.files.items()}, 2)
    files = [(name, path) for name, own in album.files.items() if len(own) > 1 for path in own]
    read = read_each("Reading", [path for _, path in files], partial(_read, detector=detector))
    found = list(zip(files, _without_copies([path for _, path in files], read), strict=True))
    console.list_left_out(
        album.left_out | {p: why for (_, p), why in found if isinstance(why, str)}
    )
    usable = [(name, grey) for (name, _), grey in found if not isinstance(grey, str)]
    if not usable:
        wanted = "a face. Leave out --align for ears" if detector else "a picture. Name another"
        raise FacelatchError(f"no file in {folder} shows {wanted}.")
    names, people = np.unique([name for name, _ in usable], return_inverse=True)
    size = _common_size(np.array([grey.shape for _, grey in usable], int))
    resized = [cv2.resize(grey, size, interpolation=cv2.INTER_AREA) for _, grey in usable]
    return Pictures(np.array(resized, np.float32), people, names.tolist()).with_at_least(2)


def _without_copies(paths: list[Path], read: list[Pixels | str]) -> Iterator[Pixels | str]:
    """The same picture in another format is a copy too."""
    first: dict[bytes, Path] = {}
    for path, grey in zip(paths, read, strict=True):
        if isinstance(grey, str):
            yield grey
        else:
            original = first.setdefault(hashlib.sha256(grey.tobytes()).digest(), path)
            yield grey if original == path else f"a copy of {original}"


def _insist_on_two(counts: dict[str, int], least: int) -> None:
    """Two people with `least` pictures. The others are named, since they will be left out."""
    short = [name for name, count in counts.items() if count < least]
    if len(counts) - len(short) < 2:
        raise FacelatchError(
            f"this needs two people with {least} different pictures each, and found "
            f"{len(counts) - len(short)}. Add pictures, in a folder for each person."
        )
    if short:
        who = counted(len(short), "person")
        console.say(f"Left out {who} with fewer than {least} pictures: {listed(short)}")


def _read(path: Path, detector: Detector | None) -> Pixels:
    pixels = next(read_frames(path)).pixels
    if detector:
        pixels = _aligned(pixels, detector)
    grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    zoom = 2 * (_MAX_AREA / grey.size) ** 0.5  # or a folder of phone photos would fill the memory
    if zoom >= 1:
        return grey
    size = [max(1, round(side * zoom)) for side in grey.shape[::-1]]
    return cv2.resize(grey, size, interpolation=cv2.INTER_AREA)


def subject(pixels: Pixels, detector: Detector) -> Face | None:
    """Of the large faces, the one nearest the centre."""
    faces = detector.find(pixels, max(min(pixels.shape[:2]) / 12, 20))
    middle = np.array(pixels.shape[1::-1]) / 2
    large = [face for face in faces if face.width > 0.6 * faces[0].width]
    return min(large, key=lambda face: float(np.hypot(*(face.centre - middle))), default=None)


def _aligned(pixels: Pixels, detector: Detector) -> Pixels:
    if (face := subject(pixels, detector)) is None:
        raise UnreadableError("no face")
    chip = cut_chip(pixels, face.landmarks)
    return cv2.resize(chip, (_FACE_SIDE, _FACE_SIDE), interpolation=cv2.INTER_AREA)


def _common_size(shapes: Labels) -> list[int]:
    """Width, then height."""
    shape = np.median(shapes, axis=0)
    shape *= min(1, (_MAX_AREA / shape.prod()) ** 0.5)
    return [int(np.clip(round(side / _SIDE_STEP) * _SIDE_STEP, *_SIDES)) for side in shape[::-1]]
