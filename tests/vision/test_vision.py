import queue
import sys
from unittest.mock import Mock

import numpy as np
import pytest

from edge.control.child import VisionProcess
from edge.domain.verdict import Reason, Verdict
from edge.recognition.camera.frame import Frame
from edge.recognition.camera.source import PiCamera, RtspCamera
from edge.recognition.visit.watcher import Watcher
from edge.system.settings.camera import CameraConfig
from edge.system.settings.faces import FacePolicy
from edge.vision.loop import VisionLoop
from edge.vision.messages import Ended, Failed, Heartbeat, Job, Picture, Ready, Seen
from tests.rig.board import PATIENCE


def first_report(script, source):
    inbox = queue.SimpleQueue()
    job = Job(b"home.bundle", source, CameraConfig(), FacePolicy())
    child = VisionProcess((sys.executable, "-c", script), job, inbox.put)
    report = inbox.get(timeout=PATIENCE)[1]
    child.kill()
    return report


def test_every_frame_and_verdict_is_reported_in_order(monkeypatch):
    early, late = Verdict(Reason.MATCH, 1, "Ann"), Verdict(Reason.TOO_BRIEF, 2)
    watcher = Mock(Watcher, **{"see.side_effect": [[], [early]], "finish.return_value": [late]})
    watcher.tracks.return_value = []
    monkeypatch.setattr("edge.vision.loop.Watcher", Mock(return_value=watcher))
    watch = VisionLoop(
        Job(b"home.bundle", PiCamera(), CameraConfig(), FacePolicy()),
        Mock(**{"detector.find.return_value": []}),
        queue.SimpleQueue(),
    )
    reports = list(watch.reports(Frame(np.zeros((48, 64, 3), np.uint8), time) for time in (1, 2)))
    assert reports == [
        Ready(),
        Picture(None),
        Heartbeat(),
        Seen(early),
        Heartbeat(),
        Seen(late),
        Ended(),
    ]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("raise SystemExit(3)", "exited with status 3"),
        ("import os; os.kill(os.getpid(), 9)", "killed by signal 9"),
        ("print('noise')", "bad report"),
        ("""print('{"type": "Seen", "verdict": {"reason": "match"}}')""", "bad report"),
    ],
)
def test_a_process_that_misbehaves_has_failed(script, cause):
    assert cause in first_report(script, PiCamera()).cause


def test_a_library_that_prints_the_rtsp_address_is_not_heard(capfd):
    script = "import sys; sys.stderr.write(input())"
    report = first_report(script, RtspCamera("rtsp://door:hunter2@127.0.0.1/"))
    assert report == Failed("the vision process exited with status 0")
    assert "hunter2" not in capfd.readouterr().err
