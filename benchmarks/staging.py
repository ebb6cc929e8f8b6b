"""What synthetic clips share: portraits, and a real scene behind them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from calibration.background.crowd import central_face
from edge.recognition.arrays import Floats, Pixels
from edge.recognition.camera.files import read_frames
from edge.recognition.camera.frame import Frame
from edge.recognition.detection.align import CHIP_LANDMARKS, similarity, warp
from edge.recognition.detection.detect import Detector

PORTRAIT_SIDE = 400
PORTRAIT_LANDMARKS = CHIP_LANDMARKS - CHIP_LANDMARKS[2] + PORTRAIT_SIDE / 2
PORTRAIT_FACE_WIDTH = 122


def portrait(detector: Detector, path: Path) -> Pixels | None:
    """A photo's face, upright, with its nose at the centre and its surroundings about it."""
    photo = next(read_frames(path)).pixels
    faces = [central_face(detector, photo), *detector.find(photo, 0.1 * photo.shape[1])]
    face = next(filter(None, faces), None)
    if face is None:
        return None
    upright = similarity(face.landmarks, PORTRAIT_LANDMARKS)
    return warp(photo, upright, PORTRAIT_SIDE, cv2.BORDER_REFLECT)


@dataclass(frozen=True)
class Scene:
    """A real clip of someone at the camera. It plays forwards and backwards for ever."""

    frames: Sequence[Frame]
    nose: Floats
    face_width: float

    @staticmethod
    def of(detector: Detector, frames: Sequence[Frame]) -> "Scene":
        face = detector.find(frames[0].pixels, 0.07 * frames[0].pixels.shape[1])[0]
        return Scene(frames, face.landmarks[2], face.width)

    def at(self, time: float) -> Pixels:
        length = self.frames[-1].time or 1
        folded = length - abs(time % (2 * length) - length)
        return self.frames[round(folded / length * (len(self.frames) - 1))].pixels


def in_grey(frame: Frame) -> Frame:
    grey = cv2.cvtColor(frame.pixels, cv2.COLOR_BGR2GRAY)
    return Frame(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR), frame.time)


def head_outline(margin: float = 1) -> Pixels:
    """A portrait's alpha, for the head alone."""
    alpha = np.zeros((PORTRAIT_SIDE, PORTRAIT_SIDE), np.uint8)
    centre = (PORTRAIT_SIDE / 2, PORTRAIT_SIDE / 2 - 18)
    return cv2.ellipse(alpha, (centre, (140 * margin, 200 * margin), 0), (255,), -1)
