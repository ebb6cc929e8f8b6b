"""What synthetic clips share: portraits, a real scene behind them, and a camera's flaws."""

import functools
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
_FRAME_RATES = (8, 10, 12.5, 15, 30)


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


@dataclass(frozen=True)
class Sensor:
    frame_rate: float
    blur: float
    noise: float

    @staticmethod
    def draw(random: np.random.Generator) -> "Sensor":
        return Sensor(random.choice(_FRAME_RATES), random.uniform(0.3, 0.9), random.uniform(1, 5))

    def times(self, seconds: float) -> list[float]:
        return [count / self.frame_rate for count in range(round(seconds * self.frame_rate))]

    def lay(
        self, scene: Pixels, layer: Pixels, corner: Floats, random: np.random.Generator
    ) -> Pixels:
        """The scene with a BGRA layer (colours already scaled by alpha) filmed in front of it."""
        start = corner.astype(int)
        left, top = np.maximum(start, 0)
        right, bottom = np.minimum(start + layer.shape[1::-1], scene.shape[1::-1])
        layer = layer[top - start[1] : bottom - start[1], left - start[0] : right - start[0]]
        layer = cv2.GaussianBlur(layer, (5, 5), self.blur)
        behind = cv2.cvtColor(255 - layer[..., 3], cv2.COLOR_GRAY2BGR)
        filmed = scene.copy()
        window = filmed[top:bottom, left:right]
        mixed = cv2.add(
            cv2.multiply(window, behind, scale=1 / 255), cv2.cvtColor(layer, cv2.COLOR_BGRA2BGR)
        )
        y, x = random.integers(100, size=2)
        grain = _grain()[y : y + len(window), x : x + window.shape[1]]
        window[:] = cv2.addWeighted(mixed, 1, grain, self.noise / 16, -8 * self.noise)
        return filmed


def in_grey(frame: Frame) -> Frame:
    grey = cv2.cvtColor(frame.pixels, cv2.COLOR_BGR2GRAY)
    return Frame(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR), frame.time)


def head_outline(margin: float = 1) -> Pixels:
    """A portrait's alpha, for the head alone."""
    alpha = np.zeros((PORTRAIT_SIDE, PORTRAIT_SIDE), np.uint8)
    centre = (PORTRAIT_SIDE / 2, PORTRAIT_SIDE / 2 - 18)
    return cv2.ellipse(alpha, (centre, (140 * margin, 200 * margin), 0), (255,), -1)


@functools.cache
def _grain() -> Pixels:
    """Noise about 128 with a deviation of 16. Drawing it afresh would take most of the time."""
    random = np.random.default_rng(0)
    luma, chroma = random.normal(0, 15, (900, 900, 1)), random.normal(0, 6, (900, 900, 3))
    return np.asarray((128.5 + luma + chroma).clip(0, 255), np.uint8)
