"""The depth check on heads: real clips, and synthetic heads in the dark."""

import time
from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.liveness.material import Material, follow_faces, proofs, shows_depth
from benchmarks.liveness.tally import Tally
from benchmarks.relief_heads import Movement, moving_head
from edge.recognition.camera.files import read_frames
from edge.recognition.detection.quality import nose_offset
from edge.recognition.liveness.motion import Sighting

HEADS = 80
STRETCH_SECONDS = 5.0
CLEAR_DEGREES = 15
PROMPTLY = 0.5  # seconds
# The mean over pointing04's turns of 15°. The landmarks hardly show a nod, so none is labelled.
_NOSE_PER_DEGREE = 0.0091


def synthetic_heads(material: Material) -> None:
    tally = Tally()
    for seed in range(material.first_seed, material.first_seed + HEADS):
        picture, scene, _ = material.cast(seed)
        movement, light = list(Movement)[seed % 4], ("grey", "dim grey")[seed // 4 % 2]
        frames = moving_head(picture, scene, seed, movement, 20, light)
        tally.add(movement, light, shows_depth(material.detector, frames))
    tally.show("Synthetic heads that move by 20°, passed")


def real_clips(material: Material) -> None:
    """Each stretch is seen by itself. They start a second apart, so they overlap."""
    tally, seconds, frames = Tally(), 0.0, 0
    for clip in material.clips("moving"):
        track = max(follow_faces(material.detector, read_frames(clip)), key=len)
        for stretch in _stretches(track):
            began = time.process_time()
            passes = list(proofs(stretch))
            seconds, frames = seconds + time.process_time() - began, frames + len(stretch)
            for row in ("all", clip.stem):
                tally.add(row, "passed", bool(passes))
            for axis, moved_at in _clear_movements(stretch):
                tally.add(f"{axis} of 15°", "passed", bool(passes))
                promptly = bool(passes) and passes[0] <= moved_at + PROMPTLY
                tally.add(f"{axis} of 15°", "within 0.5 s", promptly)
    for clips in material.albums("clips/visits").values():
        for clip in clips:
            solid = shows_depth(material.detector, read_frames(clip))
            tally.add("signing, 1.5 to 3 s", "passed", solid)
    tally.show("Real stretches of 5 s, unprompted")
    print(f"  The depth check took {1000 * seconds / frames:.2f} ms a frame")


def _stretches(track: Sequence[Sighting]) -> Iterator[list[Sighting]]:
    first, last = track[0][0].time, track[-1][0].time
    for start in np.arange(first, last - STRETCH_SECONDS + 0.1):
        yield [seen for seen in track if start <= seen[0].time <= start + STRETCH_SECONDS]


def _clear_movements(stretch: Sequence[Sighting]) -> Iterator[tuple[str, float]]:
    """When the head has first turned or leant by 15°, going by the landmarks alone."""
    eye_lines = np.array([face.landmarks[1] - face.landmarks[0] for _, face in stretch])
    angles = {
        "turn": np.array([nose_offset(face)[0] for _, face in stretch]) / _NOSE_PER_DEGREE,
        "lean": np.degrees(np.arctan2(eye_lines[:, 1], eye_lines[:, 0])),
    }
    for axis, raw in angles.items():
        steady = np.median([raw[:-2], raw[1:-1], raw[2:]], axis=0)
        clear = np.maximum.accumulate(steady) - np.minimum.accumulate(steady) >= CLEAR_DEGREES
        if clear.any():
            yield axis, stretch[int(clear.argmax()) + 1][0].time
