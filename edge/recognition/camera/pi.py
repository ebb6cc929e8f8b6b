"""A Raspberry Pi camera module, through picamera2."""

import gc
import time
from collections.abc import Iterator
from typing import Any

from edge.recognition.camera.exposure import Exposure
from edge.recognition.camera.frame import Frame
from edge.recognition.camera.source import CameraError

_WIDTH = 1024  # a multiple of 128, which every model takes without padding
_FRAME_MICROSECONDS = 40_000  # longer exposures blur a walking visitor
_BINNINGS = (4, 2, 1)
_BUFFERS = 4
_CAPTURE_SECONDS = 2.0
_CONTROLS = {
    "FrameDurationLimits": (_FRAME_MICROSECONDS, _FRAME_MICROSECONDS),
    "AfMode": 0,  # manual: autofocus would settle on the street, then hunt as a face arrives
    "LensPosition": 1.4,  # dioptres: sharpest at 70 cm
}


def open_pi_camera(*, infrared: bool = False, exposure: Exposure | None = None) -> Iterator[Frame]:
    try:
        from picamera2 import Picamera2
    except (ImportError, ValueError) as error:  # ValueError: built for another NumPy
        raise CameraError(
            f"cannot load picamera2 ({error}). On a Pi, follow `facelatch manual install`; "
            "for a webcam, use --camera 0."
        ) from error
    try:
        camera = Picamera2(tuning=_noir_tuning(Picamera2) if infrared else None)
        if "ColorFilterArrangement" not in camera.camera_properties:
            raise CameraError("the only camera is a USB one. Name it with `camera.source = 0`.")
        _configure(camera, _sensor_size(camera))
        camera.start()
    except (RuntimeError, IndexError, OSError) as error:  # older versions index an empty list
        raise CameraError(
            f"cannot open the Pi camera ({error}). Check its cable, and that nothing else uses it."
        ) from error
    return _frames(camera, exposure or Exposure())


def _noir_tuning(picamera: Any) -> dict[str, Any] | None:
    """Without it, a module with no infrared filter sees pink. Only Module 3 finds it by itself."""
    # libcamera reads the tuning once, as it starts, and stops only when a camera is closed and
    # freed. `global_camera_info` would leave it running, and the tuning would be ignored.
    camera = picamera()
    model = camera.camera_properties["Model"]
    camera.close()
    del camera
    gc.collect()
    try:
        tuning: dict[str, Any] = picamera.load_tuning_file(f"{model}_noir.json")
    except RuntimeError:  # this sensor has only the one
        return None
    return tuning


def _sensor_size(camera: Any) -> tuple[int, int]:
    """Of the smallest mode that sees the whole sensor, by preference at the full frame rate.

    Left to itself, libcamera picks a crop. Whole views are the sensor binned, so only those sizes
    are tried: `sensor_modes` would allocate raw buffers for every mode, more than a Zero 2 W has.
    """
    width, height = camera.sensor_resolution
    whole_views = []
    for binning in (each for each in _BINNINGS if width // each >= _WIDTH):
        size = width // binning, height // binning
        _configure(camera, size)
        _, _, view_width, view_height = camera.camera_controls["ScalerCrop"][1]
        if view_width * view_height > 0.95 * width * height:
            if camera.camera_controls["FrameDurationLimits"][0] <= _FRAME_MICROSECONDS:
                return size
            whole_views.append(size)
    return whole_views[0] if whole_views else (width, height)


def _configure(camera: Any, sensor_size: tuple[int, int]) -> None:
    """picamera2 takes the nearest mode, at the sensor's greatest bit depth."""
    sensor_width, sensor_height = sensor_size
    width = min(_WIDTH, sensor_width)
    camera.configure(
        camera.create_video_configuration(
            # "RGB888" is BGR in memory. Any other shape than the sensor's would be cropped.
            main={"format": "RGB888", "size": (width, width * sensor_height // sensor_width & ~1)},
            raw=None,
            sensor={"output_size": sensor_size},
            buffer_count=_BUFFERS,
            # A fixed-focus module refuses the lens controls.
            controls={key: _CONTROLS[key] for key in _CONTROLS if key in camera.camera_controls},
        )
    )


def _frames(camera: Any, exposure: Exposure) -> Iterator[Frame]:
    stops = 0.0
    try:
        while True:
            if exposure.stops != stops:
                stops = exposure.stops
                camera.set_controls({"ExposureValue": stops})
            pixels = camera.capture_array("main", wait=_CAPTURE_SECONDS)
            yield Frame(pixels, time.monotonic(), is_footage=True)
    except TimeoutError as error:
        raise CameraError("the Pi camera stopped sending frames. Check its cable.") from error
    finally:
        camera.cancel_all_and_flush()  # close() would queue behind a capture that timed out
        camera.close()
