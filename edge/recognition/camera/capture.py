"""USB and RTSP cameras, through OpenCV."""

import time
from collections.abc import Iterator

import cv2

from edge.recognition.camera.frame import Frame
from edge.recognition.camera.source import CameraError, RtspCamera, UsbCamera

_RTSP_TIMEOUT_SECONDS = 10.0  # opening waits for a key frame, which may be seconds away


def open_usb_camera(camera: UsbCamera) -> Iterator[Frame]:
    # A number goes to the system's own backend, and so also works on macOS and Windows.
    backend = cv2.CAP_ANY if isinstance(camera.device, int) else cv2.CAP_V4L2
    capture = cv2.VideoCapture(camera.device, backend)
    if not capture.isOpened():
        raise CameraError(
            f"cannot open {camera}. Check that it is plugged in, that nothing else uses it, and "
            "that this user may use cameras."
        )
    return _frames(capture, str(camera))


def open_rtsp_camera(camera: RtspCamera, timeout: float = _RTSP_TIMEOUT_SECONDS) -> Iterator[Frame]:
    milliseconds = round(timeout * 1000)
    capture = cv2.VideoCapture(
        camera.address,
        cv2.CAP_FFMPEG,  # the other backends would print the address when they fail
        [
            cv2.CAP_PROP_OPEN_TIMEOUT_MSEC,
            milliseconds,
            cv2.CAP_PROP_READ_TIMEOUT_MSEC,
            milliseconds,
        ],
    )
    if not capture.isOpened():
        raise CameraError(f"cannot open {camera}. Check its address, user name and password.")
    return _frames(capture, str(camera))


def _frames(capture: cv2.VideoCapture, name: str) -> Iterator[Frame]:
    try:
        while True:
            delivered, pixels = capture.read()
            if not delivered:
                raise CameraError(f"{name} stopped sending frames. Check its connection.")
            yield Frame(pixels, time.monotonic(), is_footage=True)
    finally:
        capture.release()
