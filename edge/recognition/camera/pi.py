"""A Raspberry Pi camera module, through picamera2."""

import time
from collections.abc import Iterator
from typing import Any

from edge.recognition.camera.frame import Frame
from edge.recognition.camera.source import CameraError

_WIDTH = 1024  # a multiple of 128, which every model takes without padding
_CAPTURE_SECONDS = 2.0
_CONTROLS = {
    "FrameDurationLimits": (40_000, 40_000),  # µs; longer exposures blur a walking visitor
    "AfMode": 0,  # manual: autofocus would settle on the street, then hunt as a face arrives
    "LensPosition": 1.4,  # dioptres: sharpest at 70 cm
}


def open_pi_camera() -> Iterator[Frame]:
    try:
        from picamera2 import Picamera2
    except (ImportError, ValueError) as error:  # ValueError: built for another NumPy
        raise CameraError(
            f"cannot load picamera2 ({error}). On a Pi, follow docs/install.md; for a webcam, "
            "use --camera 0."
        ) from error
    try:
        camera = Picamera2()
    except (RuntimeError, IndexError) as error:  # older versions index an empty list of cameras
        raise CameraError(
            f"cannot open the Pi camera ({error}). Check its cable, and that nothing else uses it."
        ) from error
    mode = _widest_mode(camera.sensor_modes)
    _, _, view_width, view_height = mode["crop_limits"]
    camera.configure(
        camera.create_video_configuration(
            # "RGB888" is BGR in memory. Any other shape than the sensor's would be cropped.
            main={"format": "RGB888", "size": (_WIDTH, _WIDTH * view_height // view_width & ~1)},
            sensor={"output_size": mode["size"], "bit_depth": mode["bit_depth"]},
            # A fixed-focus module refuses the lens controls.
            controls={key: _CONTROLS[key] for key in _CONTROLS if key in camera.camera_controls},
        )
    )
    camera.start()
    return _frames(camera)


def _widest_mode(modes: list[dict[str, Any]]) -> dict[str, Any]:
    """The fastest mode that sees the whole sensor. Left to itself, libcamera picks a crop."""
    views = [
        (mode["crop_limits"][2] * mode["crop_limits"][3], mode)
        for mode in modes
        if "crop_limits" in mode
    ]
    if not views:
        raise CameraError("the only camera is a USB one. Name it with `camera.source = 0`.")
    whole = max(area for area, _ in views)
    return max((mode for area, mode in views if area > 0.95 * whole), key=lambda mode: mode["fps"])


def _frames(camera: Any) -> Iterator[Frame]:
    try:
        while True:
            pixels = camera.capture_array("main", wait=_CAPTURE_SECONDS)
            yield Frame(pixels, time.monotonic(), is_footage=True)
    except TimeoutError as error:
        raise CameraError("the Pi camera stopped sending frames. Check its cable.") from error
    finally:
        camera.cancel_all_and_flush()  # close() would queue behind a capture that timed out
        camera.close()
