"""The liveness modes, against synthetic photo attacks and the live faces that there are."""

import itertools
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
import typer

from benchmarks.flat_attacks import Edge, Trick, flat_attack, kind_of, swap
from benchmarks.relief_heads import turning_head
from benchmarks.staging import Scene, in_grey, portrait
from calibration.networks.sources import DETECTOR, LIVENESS, ModelStore
from edge.recognition.arrays import Pixels
from edge.recognition.bundle.contents import Bundle, load_bundle
from edge.recognition.camera.files import read_frames
from edge.recognition.camera.frame import Frame
from edge.recognition.detection.detect import Detector
from edge.recognition.detection.quality import nose_offset
from edge.recognition.detection.track import Track, Tracker
from edge.recognition.liveness.texture import PassiveLiveness
from edge.recognition.liveness.turn import Sighting, Turn
from edge.recognition.visit.judge import Judge
from edge.recognition.visit.replay import decide
from edge.system.settings.faces import FacePolicy, Liveness

ENROLLED_PHOTOS = 4
HOUSEHOLD = 10
OTHER_SCENES = "clips/other/*.gif"
TURNING_CLIP = "clips/other/head-pose-face-detection-female.gif"
# A clear turn: a face this wide moves its nose one way by this many eye distances in this time.
CLEAR_WIDTH, CLEAR_SWEEP, CLEAR_SECONDS = 45, 0.3, 3


def measure(
    data: Path, models: Path | None = None, sequences: int = 1000, seed: int = 100_000
) -> None:
    """DATA holds caltech/, clips/visits/ and clips/other/. Seeds under 100,000 shaped the code."""
    cv2.setNumThreads(1)
    store = ModelStore(models)
    detector = Detector(store.onnx(DETECTOR))
    albums, visits = _albums(data / "caltech"), _albums(data / "clips/visits")
    scenes = [Scene.of(detector, list(read_frames(clips[0]))) for clips in visits.values()]
    seeds = range(seed, seed + sequences)

    _real_turns(detector, sorted((data / "clips/other").iterdir()))
    _turn_alone(detector, _portraits(detector, albums, slice(ENROLLED_PHOTOS)), scenes, seeds)

    household = dict(
        itertools.islice(((p, a) for p, a in albums.items() if len(a) >= 10), HOUSEHOLD)
    )
    bundle = _train({p: album[:ENROLLED_PHOTOS] for p, album in household.items()}, models)
    prints = _portraits(detector, household, slice(ENROLLED_PHOTOS, 10))
    turner = Scene.of(detector, list(read_frames(data / TURNING_CLIP)))
    elsewhere = [
        Scene.of(detector, list(read_frames(clip))) for clip in sorted(data.glob(OTHER_SCENES))
    ]
    _at_the_door(bundle, prints, scenes, elsewhere, turner, seeds)

    passive = PassiveLiveness(store.onnx(LIVENESS))
    _live_photos(detector, passive, [photo for album in albums.values() for photo in album])
    _live_turn(_train({"turner": [data / TURNING_CLIP]}, models), data / TURNING_CLIP)
    _live_clips(_train(visits, models), [clip for clips in visits.values() for clip in clips])


def follow_faces(detector: Detector, frames: Iterable[Frame]) -> list[list[Sighting]]:
    tracker = Tracker(detector, FacePolicy().min_width)
    tracks: dict[Track, list[Sighting]] = {}
    for frame in frames:
        for track in tracker.follow(frame):
            tracks.setdefault(track, []).append((frame, track.face))
    return list(tracks.values())


def passes_turn(sightings: Iterable[Sighting]) -> bool:
    turn = Turn()
    for sighting in sightings:
        turn.follow(*sighting)
        if turn.proof:
            return True
    return False


def clear_turns(track: Sequence[Sighting]) -> Iterator[Sequence[Sighting]]:
    """By the landmarks alone, so that the test under measurement has no say."""
    directions = np.sign(np.diff([nose_offset(face)[0] for _, face in track]))
    start = 0
    for _, run in itertools.groupby(directions):
        end = start + len(list(run))
        turn, start = track[start : end + 1], end
        (first, before), (last, after) = turn[0], turn[-1]
        if (
            abs(nose_offset(after)[0] - nose_offset(before)[0]) >= CLEAR_SWEEP
            and last.time - first.time <= CLEAR_SECONDS
            and np.median([face.width for _, face in turn]) >= CLEAR_WIDTH
        ):
            yield turn


def _real_turns(detector: Detector, clips: Sequence[Path]) -> None:
    print("Turn check, every clear real turn, each seen by itself")
    for clip, (look, grey) in itertools.product(clips, (("colour", False), ("grey", True))):
        frames = map(in_grey, read_frames(clip)) if grey else read_frames(clip)
        for turn in itertools.chain(*map(clear_turns, follow_faces(detector, frames))):
            (first, before), (last, after) = turn[0], turn[-1]
            print(
                f"  {clip.name}, {look}, {first.time:.1f} to {last.time:.1f} s, nose "
                f"{nose_offset(before)[0]:+.2f} to {nose_offset(after)[0]:+.2f}: "
                f"{'passed' if passes_turn(turn) else 'MISSED'}"
            )


def _turn_alone(
    detector: Detector, pictures: Sequence[Pixels], scenes: Sequence[Scene], seeds: range
) -> None:
    tally = _Tally()

    def watch(row: str, frames: list[Frame]) -> None:
        for look, film in (("colour", frames), ("grey", map(in_grey, frames))):
            tally.add(row, look, any(map(passes_turn, follow_faces(detector, film))))

    for seed in seeds:
        watch(kind_of(seed)[0], list(flat_attack(*_cast(pictures, scenes, seed))))
    for seed in seeds[: len(seeds) // 10]:
        watch("relief head", list(turning_head(*_cast(pictures, scenes, seed))))
    tally.show("Turn check, synthetic sequences passed", [*Trick, "relief head"])


def _at_the_door(
    bundle: Bundle,
    prints: Sequence[Pixels],
    scenes: Sequence[Scene],
    elsewhere: Sequence[Scene],
    turner: Scene,
    seeds: range,
) -> None:
    """The scene sways the passive network, so prints are also held up `elsewhere`."""
    judges = {mode: Judge(bundle, FacePolicy(liveness=mode)) for mode in Liveness}
    tally = _Tally()

    def visit(row: str, frames: list[Frame]) -> None:
        for mode, judge in judges.items():
            tally.add(row, mode, decide(judge, frames).person is not None)

    places = {"": scenes, " elsewhere": elsewhere}
    for seed, (place, behind) in itertools.product(seeds[: len(seeds) // 5], places.items()):
        visit(kind_of(seed)[1] + place, list(flat_attack(*_cast(prints, behind, seed))))
    for seed in seeds[: len(seeds) // 33]:
        picture, scene, _ = _cast(prints, scenes, seed)
        visit("swap", list(swap(picture, scene, seed, 1.5)))
        visit("swap after a turn", list(swap(picture, turner, seed, 2.2)))
        visit("relief head", list(turning_head(picture, scene, seed)))
    held_up = [edge + place for edge in Edge for place in places]
    rows = [*held_up, "swap", "swap after a turn", "relief head"]
    tally.show("The door, synthetic visits that opened it", rows)


def _live_photos(detector: Detector, passive: PassiveLiveness, photos: Sequence[Path]) -> None:
    passed = 0
    for photo in photos:
        pixels = next(read_frames(photo)).pixels
        faces = detector.find(pixels, FacePolicy().min_width * pixels.shape[1])
        passed += bool(faces) and passive.objection(pixels, faces[0]) is None
    print(f"Passive, live Caltech photos passed: {passed}/{len(photos)}")


def _live_turn(bundle: Bundle, clip: Path) -> None:
    for mode in Liveness:
        verdict = decide(Judge(bundle, FacePolicy(liveness=mode)), read_frames(clip))
        print(f"The door, liveness {mode}, a real turn: {verdict.reason}, {verdict.seen_at:.1f} s")


def _live_clips(bundle: Bundle, clips: Sequence[Path]) -> None:
    """The clips themselves are enrolled, so that only liveness can keep them out."""
    for mode in (Liveness.OFF, Liveness.PASSIVE):
        judge = Judge(bundle, FacePolicy(liveness=mode))
        opened = sum(decide(judge, read_frames(clip)).person is not None for clip in clips)
        print(f"The door, liveness {mode}, live clips that opened it: {opened}/{len(clips)}")


class _Tally:
    def __init__(self) -> None:
        self._tried: Counter[tuple[str, str]] = Counter()
        self._passed: Counter[tuple[str, str]] = Counter()

    def add(self, row: str, column: str, passed: bool) -> None:
        self._tried[row, column] += 1
        self._passed[row, column] += passed

    def show(self, title: str, rows: Iterable[str]) -> None:
        print(title)
        for row in rows:
            cells = [key for key in self._tried if key[0] == row]
            counts = (f"{key[1]} {self._passed[key]}/{self._tried[key]}" for key in cells)
            print(f"  {row:20}", ", ".join(counts), flush=True)


def _cast(
    pictures: Sequence[Pixels], scenes: Sequence[Scene], seed: int
) -> tuple[Pixels, Scene, int]:
    picture, scene = np.random.default_rng([seed, 1]).integers((len(pictures), len(scenes)))
    return pictures[picture], scenes[scene], seed


def _albums(folder: Path) -> dict[str, list[Path]]:
    return {person.name: sorted(person.iterdir()) for person in sorted(folder.iterdir())}


def _portraits(detector: Detector, albums: dict[str, list[Path]], which: slice) -> list[Pixels]:
    made = (portrait(detector, photo) for album in albums.values() for photo in album[which])
    return [picture for picture in made if picture is not None]


def _train(albums: dict[str, list[Path]], models: Path | None) -> Bundle:
    with tempfile.TemporaryDirectory() as scratch:
        photos, bundle = Path(scratch, "photos"), Path(scratch, "door.bundle")
        for person, files in albums.items():
            (photos / person).mkdir(parents=True)
            for file in files:
                shutil.copyfile(file, photos / person / file.name)
        command = [sys.executable, "-m", "edge", "train", str(photos), "-o", str(bundle)]
        command += ["--models", str(models)] if models else []
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return load_bundle(bundle)


if __name__ == "__main__":
    typer.run(measure)
