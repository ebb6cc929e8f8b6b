"""Synthetic attacks with a photo on a screen, held so near that no bezel shows."""

from collections.abc import Iterator

import cv2
import numpy as np

from benchmarks.flat_attacks import SECONDS, clean
from benchmarks.imaging import Camera
from benchmarks.staging import PORTRAIT_FACE_WIDTH, PORTRAIT_SIDE
from edge.recognition.arrays import Pixels
from edge.recognition.camera.frame import Frame

_WIDTH, _HEIGHT = 400, 304
_FOCAL_LENGTH = 350
_X, _Y = np.meshgrid(*(np.arange(side, dtype=np.float32) - side / 2 for side in (_WIDTH, _HEIGHT)))
_RADIUS = (_X**2 + _Y**2) / _FOCAL_LENGTH**2


def screen_attack(
    picture: Pixels, seed: int, light: str = "colour", *, moving: bool = True, careful: bool = False
) -> Iterator[Frame]:
    """The screen is tilted and shaken. It shows moiré, bands from its backlight, and a reflection
    that stays where it is. The lens bends the picture. A `careful` attacker has a better screen,
    and moves it at half the speed before a `clean` camera."""
    random = np.random.default_rng(seed)
    camera = Camera.draw(random, light)
    zoom = random.uniform(80, 150) / PORTRAIT_FACE_WIDTH
    rates, phases = random.uniform(0.2, 0.9, 6) * 2 * np.pi, random.uniform(0, 2 * np.pi, 6)
    reach = np.radians((25, 35, 10)) * random.random(3) * moving
    moire, bands, gloss = random.uniform(0, (0.06, 0.06, 50))
    if careful:
        camera, rates, moire, bands = clean(camera), rates / 2, moire / 4, bands / 4
    pitch, bearing = random.uniform(4, 14), random.uniform(0, np.pi)
    spot = random.normal(0, 50, 2).tolist()
    glare = gloss * np.exp(-(((_X - spot[0]) / 30) ** 2) - ((_Y - spot[1]) / 70) ** 2)
    glare = cv2.cvtColor(glare.astype(np.uint8), cv2.COLOR_GRAY2BGR)
    barrel = 1 + random.uniform(0, 0.25) * _RADIUS
    rays = np.dstack([_X * barrel, _Y * barrel]).astype(np.float32)
    shown = cv2.convertScaleAbs(
        picture, alpha=random.uniform(0.85, 1.2), beta=random.uniform(0, 15)
    )
    shown = cv2.GaussianBlur(shown, (0, 0), 0.4 / zoom)
    nothing = np.zeros((_HEIGHT, _WIDTH, 3), np.uint8)
    for time in camera.times(SECONDS):
        wave = np.sin(rates * time + phases) * moving
        axes = cv2.Rodrigues(reach * wave[:3])[0] * zoom * (1 + 0.1 * wave[5])
        origin = np.array([*20 * wave[3:5], _FOCAL_LENGTH]) - axes[:, :2] @ (
            [PORTRAIT_SIDE / 2] * 2
        )
        to_rays = np.diag([_FOCAL_LENGTH, _FOCAL_LENGTH, 1]) @ np.column_stack(
            [axes[:, :2], origin]
        )
        places = cv2.perspectiveTransform(rays, np.linalg.inv(to_rays))
        seen = cv2.remap(shown, places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)  # type: ignore[call-overload, unused-ignore]
        angle = float(bearing + 0.3 * wave[2])
        fringes = (_X * float(np.cos(angle)) + _Y * float(np.sin(angle))) * (2 * np.pi / pitch)
        gain = 1 + float(moire) * np.sin(fringes + float(30 * wave[5]))
        gain += float(bands) * np.sin(_Y[:, :1] / 6 + 40 * time)
        seen = cv2.multiply(seen, cv2.merge([gain] * 3), dtype=cv2.CV_8U)
        layer = cv2.cvtColor(cv2.add(seen, glare), cv2.COLOR_BGR2BGRA)
        velocity = 20 * (rates * np.cos(rates * time + phases))[3:5] * moving
        yield Frame(camera.film(nothing, layer, np.zeros(2), velocity, random), time)
