"""The photos' features, and the conditions under which each was taken."""

import pickle
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.disguises import Disguise, sunglasses
from benchmarks.subgroups import pose_of
from calibration.background.crowd import is_background
from calibration.evaluation.collection import open_collection
from calibration.evaluation.draws import Draw, Plan
from calibration.evaluation.shots import Meter
from calibration.inputs import TrainingInputs
from calibration.parallel import read_each
from calibration.photos.album import Album
from edge.recognition.camera.files import read_frames
from edge.recognition.enrolment.portraits import measure, portrait, tight_portrait
from edge.recognition.features.encoder import Features
from edge.system.private import write_private

_FEWEST_FILES = 6  # four to enrol, one to teach and one to test
_NEAR_DEGREES = 30


class Photo(NamedTuple):
    """Each is one row of features, or None if the door would not judge the face."""

    seen: Features | None = None
    portrait: Features | None = None
    snapshot: Features | None = None


class Visit(NamedTuple):
    person: str
    path: Path
    condition: str | None
    """None for one like the enrolment's."""
    photo: Photo


class Scenario(NamedTuple):
    draws: list[Draw]
    enrolment: dict[Path, Photo]
    visits: list[Visit]
    is_near: Callable[[Path, Path], bool] | None = None
    """If given, it says which photos share a taught one's condition."""


class Material:
    def __init__(self, data: Path, inputs: TrainingInputs, cache: Path, draws: int) -> None:
        self._data = data
        self._cache = cache
        self._plan = Plan(draws=draws, spare_files=2)
        self._meter = Meter(inputs)
        self._sample = inputs.sampler()
        self._encoder = inputs.background.faces.encoder()

    def yale_lights(self, *, background: bool) -> dict[str, list[Scenario]]:
        """Enrolled under light from the front, and seen under light from one side. Its people are
        halved as LFW's are."""

        def side(path: Path) -> str | None:
            azimuth = _light(path)[0]
            return None if abs(azimuth) < 35 else "left" if azimuth < 0 else "right"

        album = _half(open_collection(self._data / "yaleb"), background=background)
        name = "yaleb-even" if background else "yaleb-odd"
        scenario = self._scenario(name, album, side, lambda path: side(path) is None)
        return {
            f"Yale B, light within {_NEAR_DEGREES}°": [scenario._replace(is_near=_lit_alike)],
            "Yale B, any light from that side": [scenario],
        }

    def other_series(self) -> list[Scenario]:
        """Enrolled within 15° in one series, and seen within 30° in the other."""
        album = _only(open_collection(self._data / "pointing04"), lambda p: pose_of(p)[1] <= 30)

        def enrolled_in(series: int) -> Scenario:
            scenario = self._scenario(
                "pointing04",
                album,
                lambda path: None if pose_of(path)[0] == series else "other series",
                lambda path: pose_of(path)[0] == series and pose_of(path)[1] <= 15,
            )
            return scenario._replace(draws=scenario.draws[series - 1 :: 2])

        return [enrolled_in(1), enrolled_in(2)]

    def lfw(self, *, background: bool) -> dict[str, list[Scenario]]:
        """Its photos share no condition, so a second scenario draws one on."""
        album = _half(open_collection(self._data / "lfw"), background=background)
        name = "lfw-even" if background else "lfw-odd"
        plain = self._scenario(name, album, lambda path: "any", lambda path: True)
        covered = self._photos(f"{name}-sunglasses", album, sunglasses)
        visits = [visit._replace(condition=None) for visit in plain.visits]
        visits += [v._replace(condition="sunglasses", photo=covered[v.path]) for v in plain.visits]
        return {
            "LFW, any other photo": [plain],
            "LFW, drawn sunglasses": [plain._replace(visits=visits)],
        }

    def _scenario(
        self,
        name: str,
        album: Album,
        condition: Callable[[Path], str | None],
        enrols: Callable[[Path], bool],
    ) -> Scenario:
        photos = self._photos(name, album)
        visits = [
            Visit(person, path, condition(path), photos[path])
            for person, paths in album.files.items()
            for path in paths
        ]
        usable = _only(album, lambda path: enrols(path) and photos[path].seen is not None)
        return Scenario(self._plan.draw(usable), photos, visits)

    def _photos(
        self, name: str, album: Album, disguise: Disguise | None = None
    ) -> dict[Path, Photo]:
        paths = [path for own in album.files.values() for path in own]
        residents = {p for own in album.files.values() if len(own) >= _FEWEST_FILES for p in own}
        if not (file := self._cache / f"{name}.pickle").exists():
            found = read_each(name, paths, lambda p: self._photo(p, disguise, p in residents))
            with write_private(file) as kept:
                pickle.dump([each if isinstance(each, Photo) else Photo() for each in found], kept)
        return dict(zip(paths, pickle.loads(file.read_bytes()), strict=True))

    def _photo(self, path: Path, disguise: Disguise | None, may_be_taught: bool) -> Photo:
        pixels = next(read_frames(path)).pixels
        if disguise and (bare := self._meter.subject(pixels)):
            pixels = disguise(pixels, bare)
        shot = self._meter.photo(pixels)
        if shot.hindrance or shot.samples is None:
            return Photo()
        if not (may_be_taught and (face := self._meter.subject(pixels))):
            return Photo(self._encoder(shot.samples))
        kept = (measure(cut(pixels, face), self._sample) for cut in (portrait, tight_portrait))
        return Photo(*(each and self._encoder(each) for each in (shot.samples, *kept)))


def joined(rows: Sequence[Features]) -> Features:
    return Features(*map(np.concatenate, zip(*rows, strict=True)))


def _light(path: Path) -> tuple[int, int]:
    """A Yale B photo's azimuth and elevation."""
    azimuth, elevation = map(int, re.findall(r"[AE]([+-]\d+)", path.stem))
    return azimuth, elevation


def _lit_alike(one: Path, other: Path) -> bool:
    (a, e), (b, f) = np.radians(_light(one)), np.radians(_light(other))
    cosine = np.sin(e) * np.sin(f) + np.cos(e) * np.cos(f) * np.cos(a - b)
    return bool(cosine >= np.cos(np.radians(_NEAR_DEGREES)))


def _half(album: Album, *, background: bool) -> Album:
    return Album({n: own for n, own in album.files.items() if is_background(n) == background})


def _only(album: Album, wanted: Callable[[Path], bool]) -> Album:
    return Album({name: list(filter(wanted, own)) for name, own in album.files.items()})
