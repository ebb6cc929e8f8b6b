"""The night prompt, against real clips played in a loop, and with heads that answer it."""

import math
import random
from collections.abc import Iterator, Sequence

from benchmarks.imaging import GREYS
from benchmarks.liveness.material import Material
from benchmarks.liveness.tally import Tally
from benchmarks.relief_heads import Movement, moving_head
from benchmarks.staging import Scene
from edge.domain.verdict import Reason, Verdict
from edge.recognition.arrays import Pixels
from edge.recognition.camera.files import read_frames
from edge.recognition.camera.frame import Frame
from edge.recognition.visit.judge import Judge
from edge.recognition.visit.watcher import Watcher
from edge.system.settings.faces import FacePolicy

LOOP_SECONDS = 20.0
LOOPS_EACH = 6
HEADS = 16
_FRAME_RATE = 15
_REACTION_SECONDS = 0.3


def loops(material: Material) -> None:
    clips = {clip.stem: [clip] for clip in material.clips("moving")}
    clips |= {name: album[:1] for name, album in material.albums("clips/visits").items()}
    judge, tally = Judge(material.train(clips), FacePolicy(), infrared=True), Tally()
    for name, [clip] in clips.items():
        frames = [Frame(GREYS["grey"](frame.pixels), frame.time) for frame in read_frames(clip)]
        for seed in range(material.first_seed, material.first_seed + LOOPS_EACH):
            said = looped_visit(judge, frames, seed)
            for row in ("all", name):
                tally.add(row, "opened", any(verdict.person for verdict in said))
                tally.add(row, "challenged", any(v.reason is Reason.HOLD_STILL for v in said))
    tally.show(f"Real clips in grey, looped for {LOOP_SECONDS:.0f} s")


def answers(material: Material) -> None:
    judge, tally = Judge(material.household, FacePolicy(), infrared=True), Tally()
    for seed in range(material.first_seed, material.first_seed + HEADS):
        picture, scene, _ = material.cast(seed)
        movement, light = list(Movement)[seed % 2], ("grey", "dim grey")[seed // 2 % 2]
        said = answering_visit(judge, picture, scene, seed, movement, light)
        tally.add(movement, light, any(verdict.person for verdict in said))
    tally.show("Synthetic heads that answer the prompt by 25°, let in within 12 s")


def looped_visit(judge: Judge, clip: Sequence[Frame], seed: int) -> list[Verdict]:
    """The clip starts anywhere, and goes round until the door opens or the time is up."""
    chance = random.Random(seed)
    start, rate = chance.randrange(len(clip)), (len(clip) - 1) / clip[-1].time
    frames = (
        Frame(
            clip[(start + round(count * rate / _FRAME_RATE)) % len(clip)].pixels,
            count / _FRAME_RATE,
        )
        for count in range(round(LOOP_SECONDS * _FRAME_RATE))
    )
    return list(_until_open(Watcher(judge, chance=chance), frames))


def answering_visit(
    judge: Judge, picture: Pixels, scene: Scene, seed: int, movement: Movement, light: str
) -> list[Verdict]:
    said: list[Verdict] = []

    def start() -> float:
        prompts = [v.seen_at for v in said if v.prompt and v.reason is Reason.TURN_HEAD]
        return prompts[-1] + _REACTION_SECONDS if prompts else math.inf

    frames = moving_head(picture, scene, seed, movement, 25, light, start, seconds=12)
    for verdict in _until_open(Watcher(judge, chance=random.Random(seed)), frames):
        said.append(verdict)
    return said


def _until_open(watcher: Watcher, frames: Iterator[Frame]) -> Iterator[Verdict]:
    for frame in frames:
        for verdict in watcher.see(frame):
            yield verdict
            if verdict.person:
                return
