"""A camera with frames that are decoded already, and shown on a timetable that the benchmark knows.

$FAKE_PICAMERA2_DIR holds `frames.npy`, `order.npy`, and, once the show has begun, its `start`.
"""

import os
import time
from pathlib import Path
from typing import Any

import numpy as np

from calibration.demo.film import with_noise

_FPS = 30


class Picamera2:
    sensor_resolution = (640, 480)
    camera_properties = ("ColorFilterArrangement",)
    camera_controls = ()

    def __init__(self, tuning: None) -> None:
        self._count = 0
        self._folder = Path(os.environ["FAKE_PICAMERA2_DIR"])
        self._frames = np.load(self._folder / "frames.npy", mmap_mode="r")
        self._order = np.load(self._folder / "order.npy")
        self._start = 0.0

    def capture_array(self, name: str, wait: float) -> Any:
        time.sleep((self._start - time.monotonic()) % (1 / _FPS))
        if not self._start and (self._folder / "start").exists():
            self._start = float((self._folder / "start").read_text())
        due = int((time.monotonic() - self._start) * _FPS) if self._start else 0
        pixels = np.array(self._frames[self._order[due] if 0 <= due < len(self._order) else 0])
        if len(self._frames) == 1:  # a visitor who stands still, where time is not measured
            return with_noise(pixels, np.random.default_rng())
        # Or the empty porch would be a frozen picture. Noise would add to the time measured.
        self._count += 1
        pixels[0, :64, 1] = np.repeat(list(self._count.to_bytes(8)), 8)
        return pixels

    def __getattr__(self, name: str) -> Any:
        """Setting the camera up takes nothing here."""
        return lambda *arguments, **options: None
