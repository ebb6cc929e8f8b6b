"""Repeated frames are no evidence, however they come, and the vision process reports them."""

import itertools
import queue
from dataclasses import replace

import cv2
import numpy as np
import pytest

from calibration.demo.film import porch, with_noise
from edge.recognition.bundle.contents import load_bundle
from edge.recognition.camera.files import read_frames
from edge.recognition.camera.frame import Frame
from edge.recognition.camera.playback import play
from edge.recognition.camera.source import PiCamera, RtspCamera, parse_source
from edge.recognition.camera.stale import DRIVER_BUFFERS, mark_stale
from edge.recognition.enrolment.capture_session import CaptureSession
from edge.recognition.visit.judge import Judge
from edge.recognition.visit.replay import decide
from edge.system.settings.camera import CameraConfig
from edge.system.settings.faces import FacePolicy
from edge.vision.loop import VisionLoop
from edge.vision.messages import Frozen, Job, LookAgain, Picture, Seen
from tests.ffmpeg import h264

STREAM = RtspCamera("rtsp://127.0.0.1/")
ENCODINGS = {
    "coarse": "-crf 36 -g 15",
    "constant rate": "-b:v 200k -maxrate 200k -bufsize 200k -g 25 -tune zerolatency",
    "only key frames": "-b:v 1M -g 1 -tune zerolatency",
}


@pytest.fixture(scope="module")
def judge(orl_household):
    return Judge(load_bundle(orl_household.bundle), FacePolicy())


@pytest.fixture(scope="module")
def resident(orl):
    return porch(orl[0][9])


def noisy(picture, count):
    random = np.random.default_rng(0)
    return [with_noise(picture, random) for _ in range(count)]


def with_clock(pictures):
    return [
        cv2.putText(picture.copy(), f"12:00:{count // 15:02}", (10, 30), 0, 1, (255,) * 3, 2)
        for count, picture in enumerate(pictures)
    ]


def footage(pictures, rate=10):
    return (Frame(pixels, n / rate, is_footage=True) for n, pixels in enumerate(pictures))


def watch(judge, frames, source, *, on_request=False, asks_at=()):
    """Who is let in, and each word on the picture. A scan press or a lockdown's end asks anew."""
    news = queue.SimpleQueue()

    def asking():
        for count, frame in enumerate(mark_stale(frames, DRIVER_BUFFERS)):
            if count in asks_at:
                news.put(LookAgain(frame.time + 1))
            yield frame

    job = Job(b"", source, CameraConfig(), FacePolicy(), on_request=on_request)
    reports = list(VisionLoop(job, judge, news).reports(asking()))
    people = [r.verdict.person for r in reports if isinstance(r, Seen) and r.verdict.person]
    return people, [report for report in reports if isinstance(report, Picture | Frozen)]


@pytest.mark.parametrize("on_request", [False, True])
@pytest.mark.parametrize("buffers", [1, 4, 6])
def test_stale_buffers_open_nothing(judge, resident, buffers, on_request):
    moving = [np.roll(each, 2 * n, axis=1) for n, each in enumerate(noisy(resident, buffers))]
    frames = footage(itertools.islice(itertools.cycle(moving), 60))
    people, said = watch(judge, frames, PiCamera(), on_request=on_request, asks_at=(0, 30))
    assert people == []
    assert any(isinstance(report, Frozen) for report in said)
    assert Picture(None) not in said


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_frozen_face_that_is_encoded_afresh_opens_nothing(judge, resident, tmp_path, encoding):
    clip = h264(tmp_path / "clip.mkv", with_clock([resident] * 90), ENCODINGS[encoding])
    people, said = watch(judge, read_frames(clip), STREAM, asks_at=(30, 60))
    assert people == []
    assert "frozen" in said[-1].fault
    assert decide(judge, read_frames(clip)).person is None


def test_the_alarm_ends_when_the_picture_moves_though_nobody_is_being_scanned(judge, resident):
    pictures = with_clock([resident] * 80) + noisy(porch(None), 3)
    asks_at = range(0, 60, 5)
    _, said = watch(judge, footage(pictures), STREAM, on_request=True, asks_at=asks_at)
    assert [bool(report.fault) for report in said] == [False, True, False]


def test_a_compressed_stream_of_an_empty_porch_is_not_frozen(judge, tmp_path):
    clip = h264(tmp_path / "clip.mkv", noisy(porch(None), 15) * 8, "-crf 36 -g 250")
    frames = list(read_frames(clip))
    assert all(frame.is_stale for frame in list(mark_stale(frames, 0))[20:])
    assert not any(getattr(report, "fault", True) for report in watch(judge, frames, STREAM)[1])


def test_a_stream_that_repeats_for_minutes_is_frozen(judge):
    _, said = watch(judge, footage([porch(None)] * 32, rate=0.1), STREAM)
    assert [type(report) for report in said] == [Frozen]


def test_a_black_night_is_not_frozen(judge):
    frames = footage([np.zeros((48, 64, 3), np.uint8)] * 70)
    assert watch(judge, frames, PiCamera()) == ([], [Picture(None)])


def test_someone_who_holds_quite_still_gets_in(judge, resident):
    assert watch(judge, footage(noisy(resident, 60)), PiCamera()) == (["first"], [Picture(None)])


def test_a_millimetre_of_sway_is_enough_through_compression(judge, resident, tmp_path):
    shifts = (np.array([[1, 0, np.sin(count / 10)], [0, 1, 0]]) for count in range(63))  # one sway
    pictures = [cv2.warpAffine(resident, shift, (640, 480)) for shift in shifts]
    clip = h264(tmp_path / "clip.mkv", pictures, ENCODINGS["constant rate"])
    assert watch(judge, read_frames(clip), STREAM)[0] == ["first"]


def test_a_photo_is_still_judged(judge, resident, tmp_path):
    cv2.imwrite(str(photo := tmp_path / "photo.png"), resident)
    assert decide(judge, read_frames(photo)).person == "first"
    source = parse_source(photo.name, tmp_path)
    assert watch(judge, play(source), source)[0] == ["first"]


@pytest.mark.parametrize("is_frozen", [True, False])
def test_a_capture_takes_no_portraits_from_a_frozen_camera(judge, resident, is_frozen):
    pictures = [resident] * 60 if is_frozen else noisy(resident, 60)
    sitting = CaptureSession(judge, 0)
    frames = (replace(frame, time=5 * frame.time) for frame in footage(pictures))
    last = next(capture for capture in map(sitting.see, frames) if capture.done)
    assert (bool(last.portraits), "frozen" in last.hint) == (not is_frozen, is_frozen)
