"""picamera2 with its sharp edges: byte order, cropped modes, unknown controls and stuck jobs.

It films the clip $FAKE_PICAMERA2_DIR/scene in a loop, and is unplugged while there is none. It
stalls while `stall` exists beside it, and sends noise while `garbage` does.
Where the real one would wait for ever, this one fails.
"""

import itertools
import os
import time
from pathlib import Path

import cv2
import numpy as np

from calibration.demo.film import with_noise
from edge.recognition.camera.files import read_frames


def _mode(size, fps, crop_limits):
    return {"size": size, "bit_depth": 10, "fps": fps, "crop_limits": crop_limits}


IMX219 = [
    _mode((640, 480), 103.33, (1000, 752, 1280, 960)),
    _mode((1640, 1232), 41.85, (0, 0, 3280, 2464)),
    _mode((1920, 1080), 47.57, (680, 692, 1920, 1080)),
    _mode((3280, 2464), 21.19, (0, 0, 3280, 2464)),
]
IMX708 = [
    _mode((1536, 864), 120.13, (768, 432, 3072, 1728)),
    _mode((2304, 1296), 56.03, (0, 0, 4608, 2592)),
    _mode((4608, 2592), 14.35, (0, 0, 4608, 2592)),
]
WEBCAM = [{"format": "MJPEG"}, {"format": "YUYV"}]

_BYTE_ORDERS = {
    "RGB888": [0, 1, 2],
    "BGR888": [2, 1, 0],
    "XRGB8888": [0, 1, 2, 0],
    "XBGR8888": [2, 1, 0, 0],
}


class Picamera2:
    sensor_modes = IMX219
    latest = None

    def __init__(self):
        self._folder = Path(os.environ["FAKE_PICAMERA2_DIR"])
        if not (self._folder / "scene").exists():
            raise RuntimeError("No camera number 0 found")
        self._clip = self._scene = None
        self.camera_controls = {"FrameDurationLimits": (), "ExposureValue": ()}
        if self.sensor_modes is IMX708:
            self.camera_controls |= {"AfMode": (), "LensPosition": ()}
        self.config = None
        self.started = self.closed = self._job_queued = False
        Picamera2.latest = self

    def create_video_configuration(self, main=(), *, controls=(), sensor=()):
        main = {"format": "XBGR8888", "size": (1280, 720)} | dict(main)
        if set(main) - {"format", "size", "stride", "preserve_ar"}:
            raise ValueError("Bad key")
        return {"main": main, "controls": dict(controls), "sensor": dict(sensor)}

    def configure(self, camera_config):
        if self.started:
            raise RuntimeError("Camera must be stopped before configuring")
        size = camera_config["main"]["size"]
        if type(size) is not tuple or size[0] % 2 or size[1] % 2:
            raise RuntimeError("width and height should be even")
        for name in camera_config["controls"]:
            if name not in self.camera_controls:
                raise RuntimeError(f"Control {name} is not advertised by libcamera")
        self.config = camera_config

    def start(self):
        self.started = True

    def capture_array(self, name="main", wait=None):
        assert self.started
        assert type(wait) in (int, float), "this waits for ever on a stalled camera"
        assert wait > 0, "this returns a job and no picture"
        clip = (self._folder / "scene").resolve()
        if (self._folder / "stall").exists() or not clip.exists():
            self._job_queued = True
            raise TimeoutError
        time.sleep(0.1)
        if clip != self._clip:
            self._clip = clip
            self._scene = itertools.cycle(frame.pixels for frame in read_frames(clip))
        stream = self.config[name]
        pixels = with_noise(cv2.resize(next(self._scene), stream["size"]), np.random.default_rng())
        if (self._folder / "garbage").exists():
            pixels = np.random.default_rng(0).integers(256, size=pixels.shape, dtype=np.uint8)
        return np.ascontiguousarray(pixels[..., _BYTE_ORDERS[stream["format"]]])

    def cancel_all_and_flush(self):
        self._job_queued = False

    def close(self):
        assert not self._job_queued, "this waits for ever behind the capture that timed out"
        self.started, self.closed = False, True
