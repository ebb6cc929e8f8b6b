"""Finding faces and their five landmarks, with YuNet."""

import functools

import cv2
import numpy as np

from edge.recognition.arrays import Floats, Pixels
from edge.recognition.detection.align import CHIP_LANDMARKS, similarity, warp
from edge.recognition.detection.face import Face
from edge.recognition.network import Network

_STRIDES = (8, 16, 32)
# YuNet knows faces of about 10 to 300 pixels; these keep well inside that.
_SMALLEST_FACE = 22
_LARGEST_FACE = 260
_CANDIDATE_CONFIDENCE = 0.4
_FACE_CONFIDENCE = 0.6

_TIGHT_CROP_WIDTH = 170
_CLOSE_UP_SIDE = 128
_CLOSE_UP_LANDMARKS = (CHIP_LANDMARKS - (75, 65)) * 0.55 + _CLOSE_UP_SIDE / 2
_UNMIRROR = np.array([(-1.0, 0, _CLOSE_UP_SIDE - 1), (0, 1, 0)])
_MIRRORED_ORDER = [1, 0, 2, 4, 3]


class Detector:
    """A rough `search` of a small copy, then a `close_up` of each face for its landmarks."""

    def __init__(self, model: bytes) -> None:
        self._network = Network(model)

    def search(self, pixels: Pixels, min_width: float) -> list[Face]:
        """Likely faces down to `min_width` pixels, widest first. Some are not faces."""
        zoom = min(1.0, _SMALLEST_FACE / min_width)
        found = self._search_at(pixels, zoom)
        if min(pixels.shape[:2]) * zoom > _LARGEST_FACE:
            large = self._search_at(pixels, _LARGEST_FACE / 2 / min(pixels.shape[:2]))
            found += [face for face in large if all(face.distance_to(f) > 0.3 for f in found)]
        return sorted(found, key=lambda face: -face.width)

    def close_up(self, pixels: Pixels, rough: Face) -> Face | None:
        """The face at about this place, or None. Upright and at one size, landmarks are steady."""
        if rough.width > 0.85 * pixels.shape[1]:
            # With no head around it, a face is found well only when it is large.
            face = _nearest(rough, self._search_at(pixels, _TIGHT_CROP_WIDTH / pixels.shape[1]))
            return face if face and face.confidence >= _FACE_CONFIDENCE else None
        to_close_up = similarity(rough.landmarks, _CLOSE_UP_LANDMARKS)
        # A face turned aside has bunched landmarks, which would zoom in until it is lost.
        if rough.moved(to_close_up).height > _CLOSE_UP_SIDE:
            zoom = 0.8 * _CLOSE_UP_SIDE / rough.height
            to_close_up = np.column_stack(
                [zoom * np.eye(2), _CLOSE_UP_SIDE / 2 - zoom * rough.centre]
            )
        crop = _brighten(warp(pixels, to_close_up, _CLOSE_UP_SIDE, cv2.BORDER_CONSTANT))
        expected = rough.moved(to_close_up)
        plain = _nearest(expected, self._detect(crop))
        if plain is None:
            return None
        mirrored = _nearest(plain, [face.moved(_UNMIRROR) for face in self._detect(crop[:, ::-1])])
        if mirrored is None or plain.confidence + mirrored.confidence < 2 * _FACE_CONFIDENCE:
            return None
        both = Face(
            (plain.centre + mirrored.centre) / 2,
            (plain.width + mirrored.width) / 2,
            (plain.height + mirrored.height) / 2,
            (plain.landmarks + mirrored.landmarks[_MIRRORED_ORDER]) / 2,
            (plain.confidence + mirrored.confidence) / 2,
        )
        return both.moved(np.asarray(cv2.invertAffineTransform(to_close_up), float))

    def find(self, pixels: Pixels, min_width: float) -> list[Face]:
        """Both steps: the faces in a picture, each once, widest first."""
        faces: list[Face] = []
        for rough in self.search(pixels, min_width):
            face = self.close_up(pixels, rough)
            if face is not None and _nearest(face, faces) is None:
                faces.append(face)
        return faces

    def _search_at(self, pixels: Pixels, zoom: float) -> list[Face]:
        height, width = (max(1, round(side * zoom)) for side in pixels.shape[:2])
        small = _brighten(shrink(pixels, width, height))
        # The margin finds faces that fill the picture, and makes the sides multiples of 32.
        margin = 16 if max(width, height) < _LARGEST_FACE else 0
        below, beside = (margin + -(side + 2 * margin) % 32 for side in (height, width))
        padded = cv2.copyMakeBorder(small, margin, below, margin, beside, cv2.BORDER_CONSTANT)
        back = np.column_stack([np.eye(2), (0.5 - margin,) * 2]) / zoom - [(0, 0, 0.5)] * 2
        return [face.moved(back) for face in self._detect(padded)]

    def _detect(self, pixels: Pixels) -> list[Face]:
        outputs = self._network(pixels)
        is_face, is_object, boxes, points = (
            np.concatenate(outputs[first : first + 3]) for first in (0, 3, 6, 9)
        )
        confidence = np.sqrt(np.clip(is_face * is_object, 0, 1))[:, 0]
        hits = np.flatnonzero(confidence > _CANDIDATE_CONFIDENCE)
        corners, strides = np.hsplit(_cells(*pixels.shape[:2])[hits], [2])
        centres = corners + boxes[hits, :2] * strides
        sizes = np.exp(boxes[hits, 2:]) * strides
        landmarks = np.tile(corners, 5) + points[hits] * strides
        # Several cells see each face. Their weighted mean is steadier than the best one.
        faces, votes = [], confidence[hits] ** 8
        while votes.any():
            best = votes.argmax()
            same = np.hypot(*(centres - centres[best]).T) <= 0.4 * sizes[best, 0]
            weights = votes * same / votes[same].sum()
            width, height = weights @ sizes
            five = (weights @ landmarks).reshape(5, 2)
            faces.append(Face(weights @ centres, width, height, five, confidence[hits[best]]))
            votes[same] = 0
        return faces


def shrink(pixels: Pixels, width: int, height: int) -> Pixels:
    """Resize without aliasing. OpenCV averages quickly only by halves."""
    while pixels.shape[1] >= 2 * width and pixels.shape[0] >= 2 * height:
        pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(pixels, (width, height))


def _nearest(expected: Face, faces: list[Face]) -> Face | None:
    near = [face for face in faces if expected.distance_to(face) < 0.5]
    return min(near, key=expected.distance_to, default=None)


def _brighten(pixels: Pixels) -> Pixels:
    """Lift a dark picture towards mid-grey, where YuNet sees best."""
    level = max(float(pixels[::4, ::4].mean()), 1) / 255
    if level > 0.35:
        return pixels
    gamma = max(np.log(0.35) / np.log(level), 0.35)
    return cv2.LUT(pixels, (np.linspace(0, 1, 256) ** gamma * 255).astype(np.uint8))


@functools.lru_cache(maxsize=8)
def _cells(height: int, width: int) -> Floats:
    """The x, y and stride of each of YuNet's output cells."""
    return np.array(
        [
            (x, y, stride)
            for stride in _STRIDES
            for y in range(0, height, stride)
            for x in range(0, width, stride)
        ],
        float,
    )
