import math
import os
import signal
import sys
import threading
import time
from dataclasses import replace
from itertools import islice
from pathlib import Path
from queue import SimpleQueue

import cv2
import numpy as np
import pytest
from PIL import Image

from calibration.demo.film import porch
from edge.recognition.bundle.contents import load_bundle
from edge.recognition.camera.capture import open_rtsp_camera, open_usb_camera
from edge.recognition.camera.exposure import Exposure
from edge.recognition.camera.feed import open_feed
from edge.recognition.camera.frame import Frame
from edge.recognition.camera.newest import NewestFrames
from edge.recognition.camera.pi import open_pi_camera
from edge.recognition.camera.playback import play
from edge.recognition.camera.source import (
    CameraError,
    PiCamera,
    RtspCamera,
    UsbCamera,
    parse_source,
)
from edge.recognition.visit.judge import Judge
from edge.system.settings.camera import CameraConfig
from edge.system.settings.faces import FacePolicy
from edge.vision.loop import VisionLoop
from edge.vision.messages import Job
from tests.rig.fakes import picamera2


def is_red(frame):
    return frame.pixels.shape[2] == 3 and np.allclose(
        frame.pixels.mean(axis=(0, 1)), (0, 0, 255), atol=25
    )


def file_source(path):
    return parse_source(path.name, path.parent)


@pytest.fixture
def red_clip(tmp_path):
    """Six frames over half a second."""
    path = tmp_path / "red.avi"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 10, (64, 48))
    for _ in range(6):
        writer.write(np.full((48, 64, 3), (0, 0, 255), np.uint8))
    writer.release()
    return path


@pytest.fixture
def pi(board, red_clip, monkeypatch):
    monkeypatch.setitem(sys.modules, "picamera2", picamera2)
    monkeypatch.setenv("FAKE_PICAMERA2_DIR", str(board.folder))
    monkeypatch.setattr(picamera2.Picamera2, "running_tuning", None)
    board.film(red_clip)
    yield picamera2.Picamera2
    (board.folder / "stall").touch()  # ends the thread that drains it


class TestNamingASource:
    @pytest.mark.parametrize(
        ("text", "source"),
        [
            ("pi", PiCamera()),
            ("0", UsbCamera(0)),
            ("/dev/video2", UsbCamera("/dev/video2")),
            ("/dev/v4l/by-id/usb-cam", UsbCamera("/dev/v4l/by-id/usb-cam")),
            ("RTSP://a:B@127.0.0.1/S", RtspCamera("rtsp://a:B@127.0.0.1/S")),
        ],
    )
    def test_each_kind(self, text, source):
        assert parse_source(text, Path()) == source

    def test_a_missing_file_is_named(self, tmp_path):
        with pytest.raises(CameraError, match=r"no video file .*visit\.mp4"):
            parse_source("visit.mp4", tmp_path)

    @pytest.mark.parametrize(
        "text",
        ["http://a:hunter2@cam/", "rtsp:/a:hunter2@cam", "a:hunter2@cam", "cam/password=hunter2"],
    )
    def test_a_mistyped_address_is_not_repeated(self, text, tmp_path):
        with pytest.raises(CameraError, match="no RTSP address") as caught:
            parse_source(text, tmp_path)
        assert "hunter2" not in str(caught.value)


class TestPiCamera:
    def test_red_is_red(self, pi):
        assert is_red(next(open_feed(PiCamera(), 0)))

    @pytest.mark.parametrize(
        ("model", "mode", "shape", "focuses"),
        [
            ("ov5647", ((1296, 972), 10), (768, 1024, 3), False),
            ("imx219", ((1640, 1232), 10), (768, 1024, 3), False),
            ("imx477", ((2028, 1520), 12), (766, 1024, 3), False),
            ("imx708", ((2304, 1296), 10), (576, 1024, 3), True),
            ("imx296", ((1456, 1088), 10), (764, 1024, 3), False),
        ],
    )
    def test_sees_the_whole_sensor_sharply(self, pi, monkeypatch, model, mode, shape, focuses):
        monkeypatch.setattr(pi, "model", model)
        assert next(open_pi_camera()).pixels.shape == shape
        assert pi.latest.mode[:2] == mode
        assert ("LensPosition" in pi.latest.controls) == focuses
        assert max(pi.latest.controls["FrameDurationLimits"]) <= 40_000

    @pytest.mark.parametrize(
        ("model", "infrared", "tuning"),
        [
            ("imx219", False, "imx219.json"),
            ("imx219", True, "imx219_noir.json"),
            ("imx708_noir", True, "imx708_noir.json"),
            ("imx296", True, "imx296.json"),
        ],
    )
    def test_no_infrared_filter_takes_its_tuning(self, pi, monkeypatch, model, infrared, tuning):
        monkeypatch.setattr(pi, "model", model)
        next(open_pi_camera(infrared=infrared))
        assert pi.latest.tuning == tuning

    def test_a_backlit_face_is_brightened_until_it_has_gone(self, pi, board, orl, orl_household):
        street = np.full((480, 640, 3), 220, np.uint8)
        street[120:344, 228:412] = porch(orl[0][9])[120:344, 228:412] // 3
        cv2.imwrite(str(scene := board.folder / "street.png"), street)
        board.film(scene)
        judge = Judge(load_bundle(orl_household.bundle), FacePolicy())
        watch = VisionLoop(Job(b"", PiCamera(), CameraConfig(), FacePolicy()), judge, SimpleQueue())
        frames = open_pi_camera(exposure=watch.exposure)

        def face_level(count, start):
            shown = (replace(next(frames), time=start + n / 2) for n in range(count))
            list(watch.reports(shown))
            return next(frames).pixels[330:450, 450:570].mean()

        assert face_level(0, start=0) < 70
        assert 80 < face_level(5, start=0) < 190
        cv2.imwrite(str(scene := board.folder / "empty.png"), porch(None))
        board.film(scene)
        face_level(1, start=10)
        assert pi.latest.controls["ExposureValue"] == 0

    def test_a_face_as_dim_as_the_night_asks_for_no_more_exposure(self, orl):
        exposure = Exposure()
        exposure.meter(Frame(porch(orl[0][9]) // 4, 0), (228, 120, 184, 224))
        assert exposure.stops == 0

    def test_a_stall_is_an_error_and_frees_the_camera(self, pi, board):
        frames = open_pi_camera()
        (board.folder / "stall").touch()
        with pytest.raises(CameraError, match="stopped sending"):
            next(frames)
        assert pi.latest.closed

    def test_no_camera(self, pi, board):
        (board.folder / "scene").unlink()
        with pytest.raises(CameraError, match="Check its cable"):
            open_pi_camera()

    def test_a_webcam_in_its_place(self, pi, monkeypatch):
        monkeypatch.setattr(pi, "model", picamera2.WEBCAM)
        with pytest.raises(CameraError, match="USB"):
            open_pi_camera()

    def test_no_picamera2(self, monkeypatch):
        monkeypatch.setitem(sys.modules, "picamera2", None)
        with pytest.raises(CameraError, match="--camera 0"):
            open_pi_camera()


class Webcam:
    """As V4L2 under OpenCV: it starts uncompressed at 640×480, and takes the nearest it has."""

    def __init__(self, rates):
        self._rates, self._width = rates, 640
        self.format, self.size = "YUYV", (640, 480)

    def isOpened(self):  # noqa: N802
        return True

    def set(self, name, value):
        if name == cv2.CAP_PROP_FOURCC and (code := value.to_bytes(4, "little").decode()):
            self.format = code if code in self._rates else self.format
        elif name == cv2.CAP_PROP_FRAME_WIDTH:
            self._width = value
        elif name == cv2.CAP_PROP_FRAME_HEIGHT:
            asked = self._width, value
            self.size = min(self._rates[self.format], key=lambda size: math.dist(size, asked))

    def get(self, name):
        return {cv2.CAP_PROP_FPS: self._rates[self.format][self.size]}[name]


class TestUsbCamera:
    @pytest.mark.parametrize(
        ("more", "chosen"),
        [
            ({"MJPG": {(1280, 720): 30, (1920, 1080): 30}}, ("MJPG", (1280, 720))),
            ({}, ("YUYV", (640, 480))),
        ],
    )
    def test_is_asked_for_a_useful_size_at_a_useful_rate(self, monkeypatch, more, chosen):
        webcam = Webcam({"YUYV": {(640, 480): 30, (1280, 720): 10}} | more)
        monkeypatch.setattr(cv2, "VideoCapture", lambda *opened: webcam)
        open_usb_camera(UsbCamera(0))
        assert (webcam.format, webcam.size) == chosen

    @pytest.mark.parametrize(
        ("device", "backend"), [(0, cv2.CAP_ANY), ("/dev/video2", cv2.CAP_V4L2)]
    )
    def test_red_is_red_until_unplugged(self, monkeypatch, red_clip, device, backend):
        webcams = {(device, backend, threading.main_thread()): cv2.VideoCapture(str(red_clip))}
        monkeypatch.setattr(
            cv2, "VideoCapture", lambda *opened: webcams[*opened, threading.current_thread()]
        )
        frames = open_feed(UsbCamera(device), 0)
        assert is_red(next(frames))
        with pytest.raises(CameraError, match="stopped sending"):
            list(frames)

    def test_a_missing_device_is_named(self, tmp_path):
        with pytest.raises(CameraError, match=r"cannot open camera .*video9"):
            open_feed(UsbCamera(str(tmp_path / "video9")), 0)


class TestRtspCamera:
    def test_red_is_red_until_the_server_goes(self, rtsp_server):
        frames = open_feed(RtspCamera(rtsp_server.address), 0)
        assert all(map(is_red, islice(frames, 3)))
        rtsp_server.process.kill()
        with pytest.raises(CameraError, match="the RTSP camera stopped"):
            list(frames)

    def test_a_frozen_server_times_out(self, rtsp_server):
        frames = open_rtsp_camera(RtspCamera(rtsp_server.address), timeout=2)
        next(frames)
        rtsp_server.process.send_signal(signal.SIGSTOP)
        started = time.monotonic()
        with pytest.raises(CameraError, match="stopped sending"):
            list(frames)
        assert time.monotonic() - started < 15  # FFmpeg's own limit is 30 s

    def test_a_wrong_password(self, rtsp_server):
        with pytest.raises(CameraError, match="user name and password"):
            open_rtsp_camera(RtspCamera(rtsp_server.address.replace("hunter", "gatherer")))

    @pytest.mark.parametrize("server", ["silent_server", "refusing_server"])
    def test_a_dead_server_fails_soon_and_discreetly(self, request, capfd, server):
        camera = RtspCamera(f"rtsp://door:hunter%402@127.0.0.1:{request.getfixturevalue(server)}/")
        started = time.monotonic()
        with pytest.raises(CameraError, match="cannot open the RTSP camera") as caught:
            open_rtsp_camera(camera, timeout=0.3)
        assert time.monotonic() - started < 15
        assert "hunter" not in f"{caught.value} {camera} {camera!r} {capfd.readouterr()}"


class TestVideoFile:
    def test_red_is_red(self, red_clip):
        assert is_red(next(open_feed(file_source(red_clip), 0)))

    def test_plays_at_its_own_rate_on_the_monotonic_clock(self, red_clip):
        started = time.monotonic()
        times = [frame.time for frame in play(file_source(red_clip))]
        assert len(times) == 6
        assert all(stamp - started >= 0.099 * count for count, stamp in enumerate(times))
        assert times[-1] <= time.monotonic()

    def test_a_photo_is_shown_for_a_second(self, tmp_path):
        path = tmp_path / os.fsdecode(b"ros\xe9.png" if sys.platform == "linux" else b"red.png")
        Image.new("RGB", (64, 48), "red").save(path)
        frames = list(play(file_source(path)))
        assert len(frames) > 10
        assert all(map(is_red, frames))
        assert frames[-1].time - frames[0].time > 0.9

    def test_a_long_slide_does_not_pass_for_a_stall(self, tmp_path, monkeypatch):
        monkeypatch.setattr(time, "sleep", lambda seconds: None)
        red, blue = (Image.new("RGB", (8, 8), colour) for colour in ("red", "blue"))
        red.save(tmp_path / "slides.gif", save_all=True, append_images=[blue], duration=4500)
        shown = [is_red(frame) for frame in play(file_source(tmp_path / "slides.gif"))]
        assert shown == [True] * 5 + [False]

    def test_something_else_is_named(self, tmp_path):
        (tmp_path / "notes.mp4").write_text("shopping list")
        with pytest.raises(CameraError, match=r"cannot play .*notes\.mp4"):
            next(open_feed(file_source(tmp_path / "notes.mp4"), 0))

    @pytest.mark.parametrize(
        ("rotation", "shape", "corner"),
        [(90, (64, 48), (0, -1)), (180, (48, 64), (-1, -1)), (270, (64, 48), (-1, 0))],
    )
    def test_rotation_is_clockwise(self, tmp_path, rotation, shape, corner):
        picture = Image.new("RGB", (64, 48))
        picture.putpixel((0, 0), (255, 255, 255))
        picture.save(tmp_path / "corner.png")
        pixels = next(open_feed(file_source(tmp_path / "corner.png"), rotation)).pixels
        assert pixels.shape[:2] == shape
        assert pixels[corner].all()


class TestNewestFrames:
    def test_a_slow_reader_gets_the_newest_frame_once(self):
        drained = threading.Event()

        def fast_camera():
            yield from (Frame(np.zeros(1), count) for count in range(100))
            drained.set()

        frames = NewestFrames(fast_camera())
        assert drained.wait(10)
        assert [frame.time for frame in frames] == [99]

    def test_a_new_frame_is_not_lost_to_its_repeat(self):
        drained = threading.Event()

        def doubling_camera():
            yield from (Frame(np.zeros(1), count, is_stale=count % 2) for count in range(4))
            drained.set()

        frames = NewestFrames(doubling_camera())
        assert drained.wait(10)
        assert [frame.time for frame in frames] == [2]

    def test_a_camera_that_hangs_is_an_error(self):
        released = threading.Event()

        def hanging_camera():
            yield Frame(np.zeros(1), 0)
            released.wait()

        frames = NewestFrames(hanging_camera(), stall_seconds=0.01)
        next(frames)
        with pytest.raises(CameraError, match="no frame"):
            next(frames)
        released.set()
