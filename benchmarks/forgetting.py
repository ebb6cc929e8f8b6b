"""Which snapshots go when someone is forgotten: `python -m benchmarks.forgetting PHOTOS MODELS`."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.disguises import Disguise, dim, mask, sunglasses
from edge.recognition.bundle.contents import load_bundle
from edge.recognition.camera.files import read_frames
from edge.recognition.detection.snapshot import snapshot
from edge.recognition.screening import could_show
from edge.recognition.visit.judge import Judge
from edge.system.settings.faces import FacePolicy

_PHOTOS = 3  # each person's first are enrolled, and their last are visits
_SMALLEST_FACE = 100

_VISITS: dict[str, Disguise] = {
    "Plain": lambda pixels, face: pixels,
    "Mask": mask,
    "Sunglasses": sunglasses,
    "Dim light": dim,
}


def _train(albums: dict[str, list[Path]], models: Path) -> Judge:
    with tempfile.TemporaryDirectory() as scratch:
        photos, bundle = Path(scratch, "photos"), Path(scratch, "door.bundle")
        for name, album in albums.items():
            (photos / name).mkdir(parents=True)
            for photo in album[:_PHOTOS]:
                shutil.copy(photo, photos / name)
        options = f"--output={bundle}", f"--models={models}", "--liveness=off", "--no-cache"
        command = [sys.executable, "-m", "edge", "train", str(photos), *options]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return Judge(load_bundle(bundle), FacePolicy())


def _snapshots(judge: Judge, album: list[Path], disguise: Disguise) -> Iterator[bytes]:
    for photo in album[_PHOTOS:][-_PHOTOS:]:
        pixels = next(read_frames(photo)).pixels
        for face in judge.detector.find(pixels, _SMALLEST_FACE)[:1]:
            seen = disguise(pixels, face)
            for found in judge.detector.find(seen, _SMALLEST_FACE)[:1]:
                yield snapshot(seen, found)


def main(photos: Path, models: Path) -> None:
    albums = {person.name: sorted(person.iterdir()) for person in sorted(photos.iterdir())}
    judge = _train(albums, models)
    people = set(judge.manifest.people)
    for visit, disguise in _VISITS.items():
        found = [
            (name, could_show(judge, jpeg))
            for name in people
            for jpeg in _snapshots(judge, albums[name], disguise)
        ]
        deleted = sum(name in shown for name, shown in found)
        kept = sum(len(people - shown - {name}) for name, shown in found)
        pairs = len(found) * (len(people) - 1)
        print(f"| {visit} | {deleted} of {len(found)} | {kept / pairs:.0%} of {pairs:,} |")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
