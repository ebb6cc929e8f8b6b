"""The faces, scenes and clips, in two halves: one set the limits, and the other is reported."""

import itertools
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from benchmarks.imaging import LIGHTS
from benchmarks.staging import Scene, portrait
from calibration.networks.sources import DETECTOR, ModelStore
from edge.recognition.arrays import Pixels
from edge.recognition.bundle.contents import Bundle, load_bundle
from edge.recognition.camera.files import read_frames
from edge.recognition.camera.frame import Frame
from edge.recognition.detection.detect import Detector
from edge.recognition.detection.track import Track, Tracker
from edge.recognition.liveness.depth import DepthCheck
from edge.recognition.liveness.motion import Sighting
from edge.system.settings.faces import FacePolicy

PHOTOS_EACH = 4
TURNING_CLIP = "clips/other/head-pose-face-detection-female.gif"
_TUNING_CLIPS = (
    *("cap12-edit", "cap13-edit2", "d0", "d12", "d18", "d20", "d6", "s18", "s32", "pexels"),
    *("walking-and-pause", "detection-female"),
)


@dataclass(frozen=True)
class Material:
    data: Path
    models: Path | None
    tuning: bool = False
    limit: int = sys.maxsize
    """The most attacks of each kind."""

    @property
    def first_seed(self) -> int:
        return 0 if self.tuning else 100_000

    @cached_property
    def store(self) -> ModelStore:
        return ModelStore(self.models)

    @cached_property
    def detector(self) -> Detector:
        return Detector(self.store.onnx(DETECTOR))

    def albums(self, folder: str) -> dict[str, list[Path]]:
        """Every other person's files."""
        people = sorted((self.data / folder).iterdir())
        return {p.name: sorted(p.iterdir()) for p in people[not self.tuning :: 2]}

    def clips(self, folder: str) -> list[Path]:
        clips = sorted((self.data / "clips" / folder).iterdir())
        return [clip for clip in clips if clip.stem.endswith(_TUNING_CLIPS) == self.tuning]

    @cached_property
    def portraits(self) -> list[Pixels]:
        photos = (photo for a in self.albums("caltech").values() for photo in a[:PHOTOS_EACH])
        made = (portrait(self.detector, photo) for photo in photos)
        return [picture for picture in made if picture is not None]

    @cached_property
    def scenes(self) -> list[Scene]:
        clips = (min(person.iterdir()) for person in sorted(self.data.glob("clips/visits/*")))
        return [Scene.of(self.detector, list(read_frames(clip))) for clip in clips]

    @cached_property
    def household(self) -> Bundle:
        """Enrolled on the very photos that the attacks show, so only liveness can stop them."""
        return self.train({p: a[:PHOTOS_EACH] for p, a in self.albums("caltech").items()})

    def cast(self, seed: int) -> tuple[Pixels, Scene, str]:
        """A seed's portrait, scene and light."""
        random = np.random.default_rng([seed, 1])
        picture = self.portraits[random.integers(len(self.portraits))]
        scene = self.scenes[random.integers(len(self.scenes))]
        return picture, scene, list(LIGHTS)[random.integers(len(LIGHTS))]

    def train(self, albums: dict[str, list[Path]]) -> Bundle:
        with tempfile.TemporaryDirectory() as scratch:
            photos, bundle = Path(scratch, "photos"), Path(scratch, "door.bundle")
            for person, files in albums.items():
                (photos / person).mkdir(parents=True)
                for file in files:
                    shutil.copyfile(file, photos / person / file.name)
            command = [sys.executable, "-m", "edge", "train", str(photos), "-o", str(bundle)]
            command += ["--models", str(self.models)] if self.models else []
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            return load_bundle(bundle)


def follow_faces(detector: Detector, frames: Iterable[Frame]) -> list[list[Sighting]]:
    tracker = Tracker(detector, FacePolicy().min_width)
    tracks: dict[Track, list[Sighting]] = {}
    for frame in frames:
        for track in tracker.follow(frame):
            tracks.setdefault(track, []).append((frame, track.face))
    return list(tracks.values())


def proofs(track: Iterable[Sighting]) -> Iterator[float]:
    """The times at which the depth check passes."""
    check = DepthCheck()
    return (frame.time for frame, face in track if check.follow(frame, face))


def shows_depth(detector: Detector, frames: Iterable[Frame]) -> bool:
    times = itertools.chain.from_iterable(map(proofs, follow_faces(detector, frames)))
    return next(times, None) is not None
