"""A camera with frames that are decoded already, and shown on a timetable that the benchmark knows.

$FAKE_PICAMERA2_DIR holds `frames.npy`, `order.npy`, and, once the show has begun, its `start`.
"""

import os
import time
from pathlib import Path
from typing import Any

import numpy as np

_FPS = 30


class Picamera2:
    sensor_modes = (
        {"size": (640, 480), "bit_depth": 10, "fps": _FPS, "crop_limits": (0, 0, 4, 3)},
    )
    camera_controls = ()

    def __init__(self) -> None:
        self._folder = Path(os.environ["FAKE_PICAMERA2_DIR"])
        self._frames = np.load(self._folder / "frames.npy", mmap_mode="r")
        self._order = np.load(self._folder / "order.npy")
        self._start = 0.0

    def capture_array(self, name: str, wait: float) -> Any:
        time.sleep((self._start - time.monotonic()) % (1 / _FPS))
        if not self._start and (self._folder / "start").exists():
            self._start = float((self._folder / "start").read_text())
        due = int((time.monotonic() - self._start) * _FPS) if self._start else 0
        return np.array(self._frames[self._order[due] if 0 <= due < len(self._order) else 0])

    def __getattr__(self, name: str) -> Any:
        """Setting the camera up takes nothing here."""
        return lambda *arguments, **options: None
