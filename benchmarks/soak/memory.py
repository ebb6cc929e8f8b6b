"""Frames and events through the watch, the control loop and the journal, on a pretend clock.

It measures its own process: `python -m benchmarks.soak.memory FOLDER BUNDLE FRAMES EVENTS CLIP...`.
"""

import gc
import itertools
import json
import os
import queue
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from calibration.demo.film import porch
from edge.control.loop import ControlLoop
from edge.control.notify import Notifier
from edge.control.output import EventOutput, as_json
from edge.control.supervisor import Supervisor
from edge.domain import events
from edge.domain.credentials import Reading, card_of
from edge.hardware.panel import Panel
from edge.hardware.pins import Header, mock_header
from edge.recognition.camera.files import read_frames
from edge.recognition.camera.frame import Frame
from edge.recognition.camera.garbage import without_garbage
from edge.recognition.camera.source import PiCamera
from edge.service.context import Context
from edge.system.moment import Moment
from edge.system.processes import to_line
from edge.system.settings.camera import CameraConfig
from edge.system.settings.config import Config, Wiring
from edge.system.settings.faces import Liveness
from edge.vision.loop import VisionLoop, load_judge
from edge.vision.messages import Job, Loaded, Order, Report, Seen
from tests.rig.board import Board

_MOST_VISITS = 40
_FRAMES_PER_VISIT = 1000  # at least
# An empty porch is searched once a second, which at a camera's rate would be all the run's time.
_EMPTY_PERIOD = 1 / 250
_EVENTS_PER_FLUSH = 500


class _Door:
    """Both of the daemon's processes in one. It is its own vision process, to the supervisor."""

    def __init__(self, board: Board, header: Header) -> None:
        config = Config()
        self.now = 0.0
        self.counts: Counter[str] = Counter()
        self.context = Context(board.places, config)
        self._output = EventOutput(len, as_json)
        self.loop = ControlLoop(
            config=config,
            rules=self.context.rules,
            panel=Panel(header, header.output(Wiring(17, active_high=True)), config),
            supervisor=Supervisor(lambda: self),
            notifier=Notifier(None),
            inbox=queue.Queue(),
            emit=self._emit,
            accept=lambda manifest: events.Ready("a clip", 1, Liveness.OFF, mock_gpio=True),
            clock=lambda: Moment(self.now),
        )
        self.loop.keep_time()

    def send(self, order: Order) -> None:
        self.counts["orders"] += 1

    def kill(self) -> None:
        self.counts["restarts"] += 1

    def _emit(self, event: events.Event, relay_on: bool | None, seen: Seen | None) -> None:
        self._output.emit(event, relay_on)
        self.context.writer.record(event, seen.verdict.picture if seen else None)
        self.counts["events"] += 1
        self.counts["faces admitted"] += isinstance(event, events.Unlock) and bool(event.box)
        if self.counts["events"] % _EVENTS_PER_FLUSH == 0:  # or a backlog would pass for a leak
            assert self.context.writer.flush(30)


def measure(
    folder: Path, bundle: Path, frames: int, least_events: int, clips: Sequence[Path]
) -> dict[str, float]:
    """Growth is counted from when every clip has played and a tenth of the frames have passed."""
    board = Board(folder)
    board.install(bundle)
    job = Job(os.fsencode(bundle), PiCamera(), CameraConfig(), Config().faces)
    judge = load_judge(job)
    decoder: msgspec.json.Decoder[Report] = msgspec.json.Decoder(Report)
    stride = max(_FRAMES_PER_VISIT, frames // _MOST_VISITS)
    warm = max(frames // 10, stride * len(clips))
    readings = []
    with mock_header() as header:
        door = _Door(board, header)

        def feed() -> Iterator[Frame]:
            for count, frame in enumerate(itertools.islice(_scene(clips, stride), frames), 1):
                door.now = frame.time
                door.counts["frames"] = count
                while door.counts["events"] < least_events * count / frames:
                    door.loop.handle(
                        lambda: door.loop.read(Reading(card_of(door.counts["events"])))
                    )
                yield frame
                if count in (warm, frames):
                    assert door.context.writer.flush(30)
                    readings.append(_in_use())

        door.loop.handle((door, Loaded(judge.manifest)))
        for report in VisionLoop(job, judge, queue.SimpleQueue()).reports(without_garbage(feed())):
            door.loop.handle((door, decoder.decode(to_line(report))))
    (megabytes, blocks), (megabytes_after, blocks_after) = readings
    return {
        **{key: door.counts[key] for key in ("frames", "events", "faces admitted")},
        "megabytes": round(megabytes, 1),
        "megabytes gained": round(megabytes_after - megabytes, 1),
        "objects gained": blocks_after - blocks,
    }


def _scene(clips: Sequence[Path], stride: int) -> Iterator[Frame]:
    """A visit, and then an empty porch until `stride` frames have passed."""
    empty, now = porch(None), 0.0
    for clip in itertools.cycle(clips):
        start, shown = now, 0
        for frame in read_frames(clip):
            now, shown = start + frame.time, shown + 1
            yield Frame(frame.pixels, now, is_footage=True)
        for _ in range(stride - shown):
            now += _EMPTY_PERIOD
            yield Frame(empty.copy(), now)  # a camera's frames are each new, so a kept one costs


def _in_use() -> tuple[float, int]:
    """Resident megabytes, and Python's own count of allocations, which shows the smallest leak."""
    gc.collect()
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGESIZE") / 1e6, sys.getallocatedblocks()


if __name__ == "__main__":
    _, where, what, frame_count, event_count, *films = sys.argv
    counts = int(frame_count), int(event_count)
    print(json.dumps(measure(Path(where), Path(what), *counts, list(map(Path, films)))))
