"""Moves this process's `time.time()` by the seconds that $FAKE_CLOCK_DIR/shift links to."""

import os
import time
from pathlib import Path

if folder := os.environ.get("FAKE_CLOCK_DIR"):
    _shift, _true_time = Path(folder) / "shift", time.time
    time.time = lambda: _true_time() + float(_shift.readlink().name)
