"""From any source, the newest frame, upright."""

from collections.abc import Iterator
from dataclasses import replace

import cv2

from edge.recognition.camera.capture import open_rtsp_camera, open_usb_camera
from edge.recognition.camera.frame import Frame
from edge.recognition.camera.garbage import without_garbage
from edge.recognition.camera.newest import NewestFrames
from edge.recognition.camera.pi import open_pi_camera
from edge.recognition.camera.playback import play
from edge.recognition.camera.settings import Rotation
from edge.recognition.camera.source import PiCamera, RtspCamera, Source, UsbCamera, VideoFile

_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


def open_feed(source: Source, rotation: Rotation) -> Iterator[Frame]:
    # Opened here and not on the draining thread: macOS asks for camera access only on the main one.
    frames = without_garbage(NewestFrames(_open(source)))
    if rotation == 0:
        return frames
    return (replace(frame, pixels=cv2.rotate(frame.pixels, _TURNS[rotation])) for frame in frames)


def _open(source: Source) -> Iterator[Frame]:
    match source:
        case PiCamera():
            return open_pi_camera()
        case UsbCamera():
            return open_usb_camera(source)
        case RtspCamera():
            return open_rtsp_camera(source)
        case VideoFile():
            return play(source)
