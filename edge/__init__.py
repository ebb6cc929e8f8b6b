"""The door: recognition, access rules and the relay. Never imports `calibration`."""

import os

__version__ = "0.2.0"

# Each library reads these once, as it loads, so they are set before any can be imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# FFmpeg and OpenCV quote a stream's address, password and all, when it fails.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
# The matrices and pictures are small: more threads would spin more than they work.
os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
