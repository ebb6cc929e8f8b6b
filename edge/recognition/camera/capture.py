"""USB and RTSP cameras, through OpenCV."""

import time
from collections.abc import Iterator

import cv2

from edge.recognition.camera.frame import Frame
from edge.recognition.camera.geometry import video_pixel_aspect, with_square_pixels
from edge.recognition.camera.source import CameraError, RtspCamera, UsbCamera

_RTSP_TIMEOUT_SECONDS = 10.0  # opening waits for a key frame, which may be seconds away
_USB_SIZES = ((1280, 720), (640, 480))
_USB_RATE, _SLOWEST_USB_RATE = 25, 15


def open_usb_camera(camera: UsbCamera) -> Iterator[Frame]:
    # A number goes to the system's own backend, and so also works on macOS and Windows.
    backend = cv2.CAP_ANY if isinstance(camera.device, int) else cv2.CAP_V4L2
    capture = cv2.VideoCapture(camera.device, backend)
    if not capture.isOpened():
        raise CameraError(
            f"cannot open {camera}. Check that it is plugged in, that nothing else uses it, and "
            "that this user may use cameras."
        )
    _choose_format(capture)
    return _frames(capture, str(camera))


def _choose_format(capture: cv2.VideoCapture) -> None:
    """The driver gives the nearest that it has. Unasked, that is 640×480, often cropped."""
    capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    for width, height in _USB_SIZES:
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, width)
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, height)
        capture.set(cv2.CAP_PROP_FPS, _USB_RATE)
        # Uncompressed, USB 2 carries the larger size too slowly to follow a face.
        if not 0 < capture.get(cv2.CAP_PROP_FPS) < _SLOWEST_USB_RATE:
            return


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
    return _frames(capture, str(camera), video_pixel_aspect(capture))


def _frames(capture: cv2.VideoCapture, name: str, aspect: float = 1) -> Iterator[Frame]:
    try:
        while True:
            delivered, pixels = capture.read()
            if not delivered:
                raise CameraError(f"{name} stopped sending frames. Check its connection.")
            yield Frame(with_square_pixels(pixels, aspect), time.monotonic(), is_footage=True)
    finally:
        capture.release()
