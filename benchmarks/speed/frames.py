"""CPU per frame, through the vision process's own code, on decoded frames and one core."""

import itertools
import os
import queue
import subprocess
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np

from benchmarks.speed import scenes
from benchmarks.speed.setting import Row, Setting
from edge.recognition.arrays import Pixels
from edge.recognition.bundle.contents import Bundle, load_bundle
from edge.recognition.camera.frame import Frame
from edge.recognition.camera.garbage import without_garbage
from edge.recognition.camera.source import PiCamera
from edge.recognition.network import Network
from edge.recognition.visit.judge import Judge
from edge.system.processes import to_line
from edge.system.settings.camera import CameraConfig
from edge.system.settings.faces import FacePolicy
from edge.system.side_by_side import on_other_cores
from edge.vision.loop import News, VisionLoop
from edge.vision.messages import Job, Seen, Show

_EMPTY_SECONDS = 30
_RIVAL_EVERY = 25  # frames


def rows(setting: Setting) -> Iterator[Row]:
    clips = {name: list(map(scenes.decoded, own)) for name, own in scenes.visits(setting).items()}
    unseen = [clip for own in clips.values() for clip in own[1:]]
    trio, lone = (_judge(load_bundle(scenes.household(setting, names))) for names in ("abc", "a"))
    room = scenes.empty_room(unseen[0][0])
    with _one_core():
        plain = _plain(load_bundle(scenes.household(setting)), [f for c in unseen for f in c[::5]])
        yield Row("The plain pipeline, per frame", _ms(plain))
        rival = None
        if setting.rival_python:
            some = [frame for clip in unseen for frame in clip[::_RIVAL_EVERY]]
            (rival, _), (quarter, found) = _rival(setting.rival_python, some, setting.scratch)
            yield Row("face_recognition at its defaults, per frame", _ms(rival))
            yield Row(
                "face_recognition at quarter size", f"{_ms(quarter)}, finding {found:.0%} of faces"
            )
        for judge, mix in ((trio, "4 in 5"), (lone, "1 in 3")):
            cost = _watch(judge, unseen)[0]
            measure = f"A face in view, {mix} visits a resident's"
            yield _against(measure, cost, plain, 4)
            if rival:
                yield _against(measure, cost, rival, 20, "face_recognition")
        empty = list(scenes.weathered(itertools.repeat(room, _EMPTY_SECONDS * scenes.FPS)))
        yield _against(
            "An empty scene, with noise and changing light", _watch(trio, [empty])[0], plain, 30
        )
        del empty
        yield _slow_arrivals(trio, room, [clips[name][1][0] for name in scenes.RESIDENTS])
        yield from _other_scenes(trio, unseen, [own[1] for own in clips.values()])
        yield _decisions(setting, clips["a"][1])


def _other_scenes(
    judge: Judge, unseen: list[list[Pixels]], five: list[list[Pixels]]
) -> Iterator[Row]:
    extra = _watch(judge, unseen, viewed=True)[0] - _watch(judge, unseen)[0]
    yield Row("The live view adds, per frame", _ms(extra))
    large = ([scenes.full_hd(frame) for frame in clip] for clip in unseen)
    yield Row("A face in view at 1080p", _ms(_watch(judge, large)[0]))
    centres = [int(judge.detector.find(clip[0], 40)[0].centre[0]) for clip in five]
    abreast = [scenes.five_abreast(list(frames), centres) for frames in zip(*five, strict=False)]
    yield Row("Five faces at once", _ms(_watch(judge, [abreast])[0]))


def _slow_arrivals(judge: Judge, room: Pixels, visitors: list[Pixels]) -> Row:
    arrivals = [
        scenes.weathered(scenes.creeping_in(room, visitor, seconds))
        for visitor in visitors
        for seconds in (4, 20)
    ]
    noticed = sum(_watch(judge, [arrival])[1] > 0 for arrival in arrivals)
    return Row(
        "Slow arrivals that were judged",
        f"{noticed} of {len(arrivals)}",
        "all",
        noticed == len(arrivals),
    )


def _decisions(setting: Setting, clip: list[Pixels]) -> Row:
    """The three looks that open the door, networks included."""
    costs = []
    for people in (10, 10_000):
        judge = _judge(scenes.crowd(setting, people))
        faces = [(Frame(pixels, 0), judge.detector.find(pixels, 40)[0]) for pixels in clip[:3]]
        times = []
        for _ in range(15):
            began = time.process_time()
            looks = [judge.look(*face) for face in faces]
            times.append(time.process_time() - began)
        assert all(not isinstance(look, str) and look.scores.argmax() == 0 for look in looks)
        costs.append(float(np.median(times)))
    few, many = costs
    result = f"{_ms(many)} against {_ms(few)}: {many / few:.2f} times"
    return Row("A decision among 10,000 people, and among 10", result, "2 times", many <= 2 * few)


def _judge(bundle: Bundle) -> Judge:
    judge = Judge(bundle, FacePolicy(), on_other_cores())
    judge.rehearse()
    return judge


def _watch(
    judge: Judge, clips: Iterable[Iterable[Pixels]], *, viewed: bool = False
) -> tuple[float, int]:
    """CPU seconds per frame, and how many verdicts rested on a score."""
    spent, count, judged = 0.0, 0, 0
    for clip in clips:
        news: queue.SimpleQueue[News] = queue.SimpleQueue()
        news.put(Show(np.inf if viewed else -1))
        frames = [Frame(pixels, number / scenes.FPS) for number, pixels in enumerate(clip)]
        watch = VisionLoop(Job(b"", PiCamera(), CameraConfig(), FacePolicy()), judge, news)
        began = time.process_time()
        for report in watch.reports(without_garbage(frames)):
            to_line(report)
            judged += isinstance(report, Seen) and report.verdict.score is not None
        spent, count = spent + time.process_time() - began, count + len(frames)
    return spent / count, judged


def _plain(bundle: Bundle, frames: Sequence[Pixels]) -> float:
    detector, *others = (Network(model) for model in bundle.networks if model)
    began = 0.0
    for count, pixels in enumerate([frames[0], *frames]):
        detector(pixels)
        for network in others:
            network(cv2.resize(pixels, (network.side, network.side)))
        began = time.process_time() if count == 0 else began
    return (time.process_time() - began) / len(frames)


def _rival(python: Path, frames: list[Pixels], scratch: Path) -> list[tuple[float, ...]]:
    np.save(scratch / "frames.npy", frames)
    command = [python, Path(__file__).with_name("frames_worker.py"), scratch / "frames.npy"]
    output = subprocess.check_output(command, text=True, env=os.environ | {"OMP_NUM_THREADS": "1"})
    return [tuple(map(float, line.split())) for line in output.splitlines()]


@contextmanager
def _one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def _against(measure: str, ours: float, peer: float, share: int, name: str = "plain") -> Row:
    return Row(
        measure, f"{_ms(ours)}: 1/{peer / ours:.1f} of {name}", f"1/{share}", ours * share <= peer
    )


def _ms(seconds: float) -> str:
    return f"{1000 * seconds:.3g} ms"
