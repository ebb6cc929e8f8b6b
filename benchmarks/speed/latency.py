"""From a face's first frame to the relay's edge, through the real daemon."""

import itertools
import os
import signal
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.speed import scenes
from benchmarks.speed.setting import Row, Setting
from edge.recognition.bundle.contents import load_bundle
from edge.recognition.detection.detect import Detector
from edge.system.settings.faces import FacePolicy
from tests.rig.board import Board

_AWAY, _STAY = 50, 45  # frames
_CYCLE_SECONDS = 0.02


def rows(setting: Setting) -> Iterator[Row]:
    folder = setting.scratch / "latency"
    folder.mkdir()
    arrivals, frames = _write_show(setting, folder)
    for share, measure, target in ((1, "", 100), (0.1, ", on a tenth of each core", 500)):
        waits, ran, stale = _play(setting, folder, arrivals, frames / scenes.FPS, share)
        median, missed = 1000 * statistics.median(waits), sum(map(np.isinf, waits))
        slowest = 1000 * max(filter(np.isfinite, waits), default=np.inf)
        result = f"median {median:.0f} ms, slowest {slowest:.0f} ms"
        result += f"; {len(waits) - missed} of {len(waits)} opened, {stale} verdicts stale"
        result += f"; it ran {ran:.1%} of the time" if share < 1 else ""
        yield Row(
            f"First near face to the relay{measure}",
            result,
            f"{target} ms",
            median <= target and not stale,
        )


def with_timetabled_camera(board: Board) -> Board:
    camera = Path(__file__).with_name("camera")
    board.environment["PYTHONPATH"] = f"{camera}{os.pathsep}{board.environment['PYTHONPATH']}"
    return board


def _write_show(setting: Setting, folder: Path) -> tuple[list[float], int]:
    """Returns when each resident's face is first near, and the number of frames."""
    own = (scenes.visits(setting)[name][1:] for name in scenes.RESIDENTS)
    clips = [clip for turn in itertools.zip_longest(*own) for clip in turn if clip]
    detector = Detector(load_bundle(scenes.household(setting)).networks.detector)
    frames = [scenes.empty_room(scenes.decoded(clips[0])[0])]
    near = FacePolicy().min_width * frames[0].shape[1]
    order: list[int] = []
    arrivals = []
    for clip in clips:
        shown = scenes.decoded(clip)[:_STAY]
        whole_frame = ([face.width for face in detector.search(pixels, 1)] for pixels in shown)
        first = next(n for n, widths in enumerate(whole_frame) if max(widths, default=0) >= near)
        arrivals.append((len(order) + _AWAY + first) / scenes.FPS)
        order += [*[0] * _AWAY, *range(len(frames), len(frames) + len(shown))]
        frames += shown
    np.save(folder / "frames.npy", frames)
    np.save(folder / "order.npy", order)
    return arrivals, len(order) + _AWAY


def _play(
    setting: Setting, folder: Path, arrivals: list[float], seconds: float, share: float
) -> tuple[list[float], float, int]:
    (folder / "start").unlink(missing_ok=True)
    board = with_timetabled_camera(Board(folder))
    board.wire(pulse=0.3, overrides=())
    board.install(scenes.household(setting))
    try:
        daemon = board.start()
        daemon.expect("ready")
        start = time.monotonic() + 1
        (folder / "start.new").write_text(str(start))
        (folder / "start.new").replace(folder / "start")
        ran = _throttle((daemon.process.pid, daemon.child()), share, start + seconds)
        daemon.process.terminate()
        daemon.finish()
    finally:
        board.switch_off()
    edges = [when - start for when, level in board.changes() if level == 1 and when > start]
    visit = (_AWAY + _STAY) / scenes.FPS
    waits = [min((e - a for e in edges if 0 < e - a < visit), default=np.inf) for a in arrivals]
    return waits, ran, sum(event.get("reason") == "stale" for event in daemon.events)


def _throttle(processes: tuple[int, ...], share: float, until: float) -> float:
    """Stop and continue them, fifty times a second. Returns the share of the time that they ran."""
    if share == 1:
        time.sleep(until - time.monotonic())
        return 1
    began, ran = time.monotonic(), 0.0
    while (resumed := time.monotonic()) < until:
        time.sleep(share * _CYCLE_SECONDS)
        for process in processes:
            os.kill(process, signal.SIGSTOP)
        ran += time.monotonic() - resumed
        # An overrun is paid back, so the share holds however late this process wakes.
        time.sleep(max(0, began + ran / share - time.monotonic()))
        for process in processes:
            os.kill(process, signal.SIGCONT)
    return ran / (time.monotonic() - began)
