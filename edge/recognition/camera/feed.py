"""From any source, the newest frame, upright."""

from collections.abc import Iterator
from dataclasses import replace

from edge.recognition.camera.capture import open_rtsp_camera, open_usb_camera
from edge.recognition.camera.exposure import Exposure
from edge.recognition.camera.frame import Frame
from edge.recognition.camera.garbage import without_garbage
from edge.recognition.camera.geometry import rotated
from edge.recognition.camera.newest import NewestFrames
from edge.recognition.camera.pi import open_pi_camera
from edge.recognition.camera.playback import play
from edge.recognition.camera.source import PiCamera, RtspCamera, Source, UsbCamera, VideoFile
from edge.recognition.camera.stale import DRIVER_BUFFERS, mark_stale
from edge.system.settings.camera import Rotation


def open_feed(
    source: Source, rotation: Rotation, *, infrared: bool = False, exposure: Exposure | None = None
) -> Iterator[Frame]:
    """Only a Pi camera heeds `infrared` and `exposure`."""
    # Opened here and not on the draining thread: macOS asks for camera access only on the main one.
    match source:
        case PiCamera():
            frames = open_pi_camera(infrared=infrared, exposure=exposure)
        case UsbCamera():
            frames = open_usb_camera(source)
        case RtspCamera():
            frames = open_rtsp_camera(source)
        case VideoFile():
            frames = play(source)
    warm_up = 0 if isinstance(source, VideoFile) else DRIVER_BUFFERS
    newest = NewestFrames(mark_stale(without_garbage(frames), warm_up))
    return (replace(frame, pixels=rotated(frame.pixels, rotation)) for frame in newest)
