"""Portraits: what the door keeps of someone who was added at it. Upright, and of the head alone.

A portrait is a JPEG whose comment says where the face is. Looking for it again could miss it, or
find someone else at the edge.
"""

import io
import json
import math
from dataclasses import replace

import cv2
import numpy as np
from PIL import Image

from edge.recognition.arrays import Floats, Pixels
from edge.recognition.detection.align import CHIP_LANDMARKS, CHIP_SIDE, similarity, warp
from edge.recognition.detection.face import Face
from edge.recognition.features.sample import Sampler, Samples

_MARGIN = 0.4  # of a chip, on each side: enough for the detector, and for any network's own crop
_LARGEST_ZOOM = 1.3  # of a chip


def portrait(pixels: Pixels, face: Face) -> bytes:
    """Never enlarged, so a face that was small still counts as small when it is measured again."""
    to_chip = similarity(face.landmarks, CHIP_LANDMARKS + _MARGIN * CHIP_SIDE)
    zoom = min(_LARGEST_ZOOM, 1 / float(np.hypot(*to_chip[0, :2])))
    side = round((1 + 2 * _MARGIN) * CHIP_SIDE * zoom)
    return _cut(pixels, face, zoom * to_chip, side, quality=97)


def tight_portrait(pixels: Pixels, face: Face) -> bytes:
    """The face alone, as the journal's snapshots show it."""
    to_chip = similarity(face.landmarks, CHIP_LANDMARKS)
    return _cut(pixels, face, to_chip, CHIP_SIDE, quality=90, width=face.width)


def _cut(
    pixels: Pixels, face: Face, transform: Floats, side: int, quality: int, width: float = math.inf
) -> bytes:
    """It records no more than `width`, or an enlarged face would pass for a detailed one."""
    head, placed = warp(pixels, transform, side, cv2.BORDER_REPLICATE), face.moved(transform)
    placed = replace(placed, width=min(placed.width, width))
    place = {key: np.asarray(value).tolist() for key, value in vars(placed).items()}
    jpeg = io.BytesIO()
    Image.fromarray(head[..., ::-1]).save(jpeg, "JPEG", quality=quality, comment=json.dumps(place))
    return jpeg.getvalue()


def measure(jpeg: bytes, sample: Sampler) -> Samples | None:
    with Image.open(io.BytesIO(jpeg)) as picture:
        pixels = cv2.cvtColor(np.asarray(picture), cv2.COLOR_RGB2BGR)
        place = json.loads(picture.info["comment"])
    face = Face(**place | {key: np.array(place[key]) for key in ("centre", "landmarks")})
    samples = sample(pixels, face)
    return samples if isinstance(samples, Samples) else None
