"""Imitation cameras: one flaw laid on everybody's photos, as a door's camera would."""

import functools
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.background import occluders
from calibration.background.occluders import Occluder
from edge.recognition.arrays import Floats, Pixels
from edge.recognition.detection.align import CHIP_LANDMARKS, CHIP_SIDE, similarity
from edge.recognition.detection.face import Face


@dataclass(frozen=True)
class Camera:
    face_width: float | None = None
    """Shrinks the photo until the face is this many pixels wide."""
    grey: bool = False
    gain: tuple[float, float, float] = (1, 1, 1)
    veil: float = 0
    """Flare, in grey levels."""
    blur: float = 0
    sharpen: float = 0
    noise: float = 0
    jpeg: int = 95
    lamp: tuple[float, float] | None = None
    """One lamp's bearing and height, in degrees from the camera."""
    ambient: float = 0.2
    occluder: Occluder | None = None
    tight: bool = False
    """Crops to the brow, cheeks and chin."""

    def shoot(self, photo: Pixels, face: Face, random: np.random.Generator) -> Pixels:
        scene: Pixels = photo.astype(np.float32)
        to_photo = similarity(CHIP_LANDMARKS, face.landmarks)
        if self.occluder:
            self.occluder(scene, face, random)
        if self.lamp:
            shade = self.ambient + (1.25 - self.ambient) * _shading(*self.lamp)
            size = photo.shape[1::-1]
            laid = cv2.warpAffine(shade, to_photo, size, borderMode=cv2.BORDER_REPLICATE)
            scene *= laid[..., None]
        if self.tight:
            frame = similarity(face.landmarks, (CHIP_LANDMARKS - (15, 14)))
            scene = cv2.warpAffine(scene, frame, (120, 130))
        picture: Pixels = scene * np.array(self.gain, np.float32) + self.veil
        if self.face_width:
            zoom = min(1, self.face_width / face.width)
            picture = cv2.resize(picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        if self.blur:
            picture = cv2.GaussianBlur(picture, (0, 0), self.blur)
        if self.sharpen:
            picture += self.sharpen * (picture - cv2.GaussianBlur(picture, (0, 0), 1.5))
        if self.noise:
            picture += self.noise * random.standard_normal(picture.shape, np.float32)
        picture = np.clip(picture, 0, 255).astype(np.uint8)
        if self.grey:
            picture = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        _, jpeg = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, self.jpeg))
        return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))


CAMERAS = {
    "as taken": Camera(),
    "grey": Camera(grey=True),
    "flash": Camera(gain=(1.2, 1.25, 1.3), sharpen=1.2, lamp=(0, 10), ambient=0.8),
    "webcam": Camera(face_width=58, gain=(0.9, 0.92, 0.8), veil=25, blur=0.6, noise=2, jpeg=60),
    "far": Camera(face_width=42, blur=0.6, noise=3, jpeg=50),
    "dim": Camera(face_width=70, gain=(0.2, 0.26, 0.33), noise=3, jpeg=75),
    "night": Camera(face_width=60, grey=True, lamp=(0, -25), ambient=0.4, blur=0.8, noise=8),
    "side light": Camera(grey=True, lamp=(55, 10), ambient=0.2),
    "hard light": Camera(grey=True, lamp=(-75, 30), ambient=0.06, noise=1.5),
    "top light": Camera(lamp=(10, 60), ambient=0.25),
    "tight": Camera(grey=True, lamp=(35, 0), ambient=0.35, tight=True),
    "glasses": Camera(face_width=80, occluder=occluders.spectacles, blur=0.6),
    "hand": Camera(face_width=70, occluder=occluders.hand, jpeg=80),
    "mask": Camera(occluder=occluders.mask),
    "mask at night": Camera(face_width=70, grey=True, occluder=occluders.mask, blur=0.6, noise=4),
    "sunglasses": Camera(occluder=occluders.sunglasses),
    "compressed": Camera(face_width=60, jpeg=12),
}


@functools.cache
def _shading(bearing: float, height: float) -> Floats:
    """How one lamp lights a plain clay head that fills a chip, shadows included."""
    y, x = np.mgrid[:CHIP_SIDE, :CHIP_SIDE].astype(np.float32)

    def bump(across: float, down: float, wide: float, tall: float) -> Floats:
        return np.asarray(np.exp(-(((x - across) / wide) ** 2) - ((y - down) / tall) ** 2))

    skull = 62 * np.sqrt(np.maximum(1 - ((x - 75) / 68) ** 2 - ((y - 58) / 105) ** 2, 0))
    nose = 17 * bump(75, 73, 10, 11) + 9 * bump(75, 54, 7, 16)
    sockets = 8 * (bump(47, 45, 16, 10) + bump(103, 45, 16, 10))
    relief = (skull + nose - sockets + 4 * bump(75, 104, 20, 8)).astype(np.float32)

    turn, rise = np.radians((bearing, height))
    lamp = np.array([np.sin(turn) * np.cos(rise), -np.sin(rise), np.cos(turn) * np.cos(rise)])
    down, across = np.gradient(relief)
    facing = (lamp[2] - across * lamp[0] - down * lamp[1]) / np.sqrt(1 + across**2 + down**2)
    for step in range(4, 48, 4):
        along = np.column_stack([np.eye(2), -step * lamp[:2]])
        facing[cv2.warpAffine(relief, along, relief.shape) > relief + step * lamp[2] + 1] = 0
    return np.asarray(cv2.GaussianBlur(np.maximum(facing, 0), (0, 0), 2), np.float32)
