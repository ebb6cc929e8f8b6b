"""picamera2 0.3.38 with its sharp edges, on a board with a Zero 2 W's camera memory.

Those are byte order, cropped and shallow modes, raw buffers, a tuning that is read only once,
unknown controls and stuck jobs. Where the real one would wait for ever, this one fails.

It films the clip $FAKE_PICAMERA2_DIR/scene in a loop, with sensor noise, and is unplugged while
there is none. Files beside it make faults: `stall`, `garbage`, and `frozen`, which sends the last
buffers round again, as many as the number in it.
"""

import itertools
import os
import time
from collections import deque
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from calibration.demo.film import with_noise
from edge.recognition.camera.files import read_frames


class Mode(NamedTuple):
    size: tuple[int, int]
    bit_depth: int
    fps: float
    crop_limits: tuple[int, int, int, int]


_IMX708 = [
    Mode((1536, 864), 10, 120.13, (768, 432, 3072, 1728)),
    Mode((2304, 1296), 10, 56.03, (0, 0, 4608, 2592)),
    Mode((4608, 2592), 10, 14.35, (0, 0, 4608, 2592)),
]
SENSORS = {
    "ov5647": [
        Mode((640, 480), 10, 58.92, (16, 0, 2560, 1920)),
        Mode((1296, 972), 10, 43.25, (0, 0, 2592, 1944)),
        Mode((1920, 1080), 10, 30.62, (348, 434, 1928, 1080)),
        Mode((2592, 1944), 10, 15.63, (0, 0, 2592, 1944)),
    ],
    "imx219": [
        Mode((640, 480), 10, 103.33, (1000, 752, 1280, 960)),
        Mode((1640, 1232), 8, 83.7, (0, 0, 3280, 2464)),
        Mode((1640, 1232), 10, 41.85, (0, 0, 3280, 2464)),
        Mode((1920, 1080), 10, 47.57, (680, 692, 1920, 1080)),
        Mode((3280, 2464), 8, 21.19, (0, 0, 3280, 2464)),
        Mode((3280, 2464), 10, 21.19, (0, 0, 3280, 2464)),
    ],
    "imx477": [
        Mode((1332, 990), 10, 120.05, (696, 528, 2664, 1980)),
        Mode((2028, 1080), 12, 50.03, (0, 440, 4056, 2160)),
        Mode((2028, 1520), 8, 66.38, (0, 0, 4056, 3040)),
        Mode((2028, 1520), 12, 40.01, (0, 0, 4056, 3040)),
        Mode((4056, 3040), 12, 10.0, (0, 0, 4056, 3040)),
    ],
    "imx708": _IMX708,
    "imx708_noir": _IMX708,
    "imx296": [Mode((1456, 1088), 10, 60.38, (0, 0, 1456, 1088))],
}
WEBCAM = "UVC Camera"

_TUNING_FILES = {f"{model}.json" for model in SENSORS} | {
    f"{model}_noir.json" for model in ("ov5647", "imx219", "imx477")
}
_MEMORY = 48 << 20  # an assumption: what other users leave of a Zero 2 W's camera memory
_BYTE_ORDERS = {
    "RGB888": [0, 1, 2],
    "BGR888": [2, 1, 0],
    "XRGB8888": [0, 1, 2, 0],
    "XBGR8888": [2, 1, 0, 0],
}


def _distance(mode, size, bit_depth):
    """A mode that is too small costs eight times as much as one that is too large."""
    gaps = (
        size[0] - mode.size[0],
        size[1] - mode.size[1],
        1500 * (size[0] / size[1] - mode.size[0] / mode.size[1]),
    )
    return sum(max(2 * gap, -gap / 4) for gap in gaps) + 500 * abs(bit_depth - mode.bit_depth)


class Picamera2:
    model = "imx219"
    latest = None
    running_tuning = None
    """libcamera reads it as it starts, and runs until a camera is closed."""

    @staticmethod
    def load_tuning_file(tuning_file):
        if tuning_file not in _TUNING_FILES:
            raise RuntimeError("Tuning file not found")
        return {"file": tuning_file}

    @classmethod
    def global_camera_info(cls):
        cls.running_tuning = cls.running_tuning or f"{cls.model}.json"
        return [{"Model": cls.model, "Num": 0}]

    def __init__(self, camera_num=0, tuning=None):
        self._folder = Path(os.environ["FAKE_PICAMERA2_DIR"])
        if camera_num or not (self._folder / "scene").exists():
            raise RuntimeError(f"No camera number {camera_num} found")
        wanted = tuning["file"] if tuning else f"{self.model}.json"
        self.tuning = Picamera2.running_tuning = Picamera2.running_tuning or wanted
        self.camera_properties = {"Model": self.model}
        self._modes = SENSORS.get(self.model, [])
        if self._modes:
            self.camera_properties["ColorFilterArrangement"] = 0
            self.mode = self._native = max(self._modes)
            self.sensor_resolution = self._native.size
        self._clip = self._scene = self.config = None
        self._buffers = deque(maxlen=8)
        self.controls = {}
        self.started = self.closed = self._job_queued = False
        Picamera2.latest = self

    @property
    def camera_controls(self):
        """The least, the greatest and the default of each, in the mode last configured."""
        controls = {"ExposureValue": (-8.0, 8.0, 0.0)}
        if self._modes:
            view = self.mode.crop_limits
            controls["FrameDurationLimits"] = round(1e6 / self.mode.fps), 10**7, None
            controls["ScalerCrop"] = (*view[:2], 64, 64), view, view
        if self.model.startswith("imx708"):
            controls |= {"AfMode": (0, 2, 0), "LensPosition": (0.0, 32.0, 1.0)}
        return controls

    @property
    def sensor_modes(self):
        for mode in self._modes:
            sensor = {"output_size": mode.size, "bit_depth": mode.bit_depth}
            main = {"size": (640, 480)}
            self.configure(self.create_video_configuration(main, buffer_count=4, sensor=sensor))
        return [mode._asdict() for mode in self._modes] or [{"format": "MJPEG"}]

    def create_video_configuration(
        self, main=(), *, raw=(), buffer_count=6, controls=(), sensor=()
    ):
        main = {"format": "XBGR8888", "size": (1280, 720)} | dict(main)
        if set(main) - {"format", "size", "stride", "preserve_ar"}:
            raise ValueError("Bad key")
        streams = {"main": main, "raw": None if raw is None else dict(raw)}
        return streams | {"buffer_count": buffer_count, "controls": controls, "sensor": sensor}

    def configure(self, camera_config):
        if self.started:
            raise RuntimeError("Camera must be stopped before configuring")
        size, sensor = camera_config["main"]["size"], dict(camera_config["sensor"])
        if type(size) is not tuple or size[0] % 2 or size[1] % 2:
            raise RuntimeError("width and height should be even")
        wanted = sensor.get("output_size", size), sensor.get("bit_depth", self._native.bit_depth)
        self.mode = mode = min(self._modes, key=lambda mode: _distance(mode, *wanted))
        each = size[0] * size[1] * len(_BYTE_ORDERS[camera_config["main"]["format"]])
        if camera_config["raw"] is not None:
            each += mode.size[0] * mode.size[1] * mode.bit_depth // 8
        if each * camera_config["buffer_count"] > _MEMORY:
            raise OSError(12, "Cannot allocate memory")
        self.config, self.controls = camera_config, {}
        self.set_controls(dict(camera_config["controls"]))

    def set_controls(self, controls):
        for name in controls:
            if name not in self.camera_controls:
                raise RuntimeError(f"Control {name} is not advertised by libcamera")
        self.controls |= controls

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
        stream, frozen = self.config[name], self._folder / "frozen"
        cycle = int(frozen.read_text() or 1) if frozen.exists() else 0
        if 0 < cycle <= len(self._buffers):
            pixels = self._buffers[-cycle]
        else:
            pixels = self._expose(clip, stream["size"])
        self._buffers.append(pixels)
        if (self._folder / "garbage").exists():
            pixels = np.random.default_rng(0).integers(256, size=pixels.shape, dtype=np.uint8)
        planes = cv2.split(pixels)
        return cv2.merge([planes[plane] for plane in _BYTE_ORDERS[stream["format"]]])

    def _expose(self, clip, size):
        if clip != self._clip:
            self._clip = clip
            self._scene = itertools.cycle(frame.pixels for frame in read_frames(clip))
        gain = 2 ** (self.controls.get("ExposureValue", 0) / 2.2)
        pixels = cv2.convertScaleAbs(cv2.resize(next(self._scene), size), alpha=gain)
        return with_noise(pixels, np.random.default_rng())

    def cancel_all_and_flush(self):
        self._job_queued = False

    def close(self):
        assert not self._job_queued, "this waits for ever behind the capture that timed out"
        self.started, self.closed = False, True
        Picamera2.running_tuning = None
