"""What the light and a cheap camera do to a picture: casts, smear, skew, noise and compression."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from edge.recognition.arrays import Floats, Pixels

_LUMA = np.array([0.114, 0.587, 0.299])
_BLOCK = 16  # JPEG's, with its colour at half size


def _mixed(matrix: Floats, lift: Floats | float = 0) -> Callable[[Pixels], Pixels]:
    affine = np.column_stack([matrix, np.zeros(3) + lift])
    return lambda pixels: cv2.transform(pixels, affine)


def _grey(*gains: float) -> Callable[[Pixels], Pixels]:
    return _mixed(np.outer(gains, _LUMA))


_PINK = np.array([1.08, 0.82, 1.15])
CASTS = {
    "colour": lambda pixels: pixels,
    # Daylight with no infrared filter: what the red channel sees leaks into all three.
    "pink": _mixed(_PINK[:, None] * (0.55 * np.eye(3) + (0, 0, 0.36)), 9 * _PINK),
    "purple": _mixed(np.diag([1.15, 0.75, 1.05])),
    "sodium": _mixed(np.diag([0.35, 0.8, 1.15])),
    "dusk": _mixed(np.diag([0.75, 0.55, 0.42])),
}
"""Each takes a BGR picture to the same scene in other light."""
GREYS = {
    "grey": _grey(1, 1, 1),
    "tinted grey": _grey(1.05, 0.75, 1.1),
    "dim grey": _grey(0.4, 0.4, 0.4),
}
LIGHTS = CASTS | GREYS


@dataclass(frozen=True)
class Camera:
    frame_rate: float
    defocus: float
    """A Gaussian's deviation, in pixels."""
    noise: float
    """In grey levels."""
    exposure: float
    """Seconds."""
    row_delay: float
    """Seconds between the readings of two rows."""
    quality: int
    """JPEG's."""
    light: str

    @staticmethod
    def draw(random: np.random.Generator, light: str) -> "Camera":
        return Camera(
            frame_rate=random.choice((8, 10, 12.5, 15, 30)),
            defocus=random.uniform(0.3, 1),
            noise=random.uniform(1, 5),
            exposure=random.uniform(0.002, 0.03),
            row_delay=random.uniform(0.01, 0.03) / 480,
            quality=int(random.integers(45, 95)),
            light=light,
        )

    def times(self, seconds: float) -> list[float]:
        return [count / self.frame_rate for count in range(round(seconds * self.frame_rate))]

    def film(
        self,
        scene: Pixels,
        layer: Pixels,
        corner: Floats,
        velocity: Floats,
        random: np.random.Generator,
    ) -> Pixels:
        """The scene, with a BGRA layer (colours scaled by alpha) before it. The layer's `corner`
        moves at `velocity` pixels a second."""
        start = np.maximum(corner // _BLOCK * _BLOCK, 0).astype(int)
        end = np.minimum(corner + layer.shape[1::-1], scene.shape[1::-1]).astype(int)
        window = np.s_[start[1] : end[1], start[0] : end[0]]
        skew = velocity * self.row_delay
        place = np.column_stack(
            [(1, 0), np.add(skew, (0, 1)), corner - start - skew * len(layer) / 2]
        )
        layer = cv2.warpAffine(layer, place, (end - start).tolist())
        layer = cv2.filter2D(layer, -1, self._point_spread(velocity))
        behind = cv2.cvtColor(255 - cv2.extractChannel(layer, 3), cv2.COLOR_GRAY2BGR)
        front = cv2.cvtColor(layer, cv2.COLOR_BGRA2BGR)
        filmed = scene.copy()
        filmed[window] = cv2.add(cv2.multiply(scene[window], behind, scale=1 / 255), front)
        filmed = LIGHTS[self.light](filmed)
        filmed[window] = self.record(filmed[window], random)
        return filmed

    def record(self, pixels: Pixels, random: np.random.Generator) -> Pixels:
        """With the sensor's noise, and compressed."""
        top, left = random.integers(100, size=2)
        grain = _GRAIN[self.light in GREYS][top:, left:][: len(pixels), : pixels.shape[1]]
        noisy = cv2.addWeighted(pixels, 1, grain, self.noise / 16, -8 * self.noise)
        packed = cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, self.quality])[1]
        return np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR), np.uint8)

    def _point_spread(self, velocity: Floats) -> Floats:
        smear = np.clip(velocity * self.exposure, -6, 6)
        spread = self.defocus**2 * np.eye(2) + np.outer(smear, smear) / 12
        offsets = np.indices((5, 5)).T - 2
        kernel = np.exp(-((offsets @ np.linalg.inv(spread)) * offsets).sum(axis=2) / 2)
        return np.asarray(kernel / kernel.sum())


def _grain(chroma: float) -> Pixels:
    """Noise about 128 with a deviation of 16. Drawing it afresh would take most of the time."""
    random = np.random.default_rng(0)
    noise = random.normal(0, 15, (740, 900, 1)) + random.normal(0, chroma, (740, 900, 3))
    return np.asarray((128.5 + noise).clip(0, 255), np.uint8)


_GRAIN = {False: _grain(6), True: _grain(0)}
