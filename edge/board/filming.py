"""A first look through a camera, and which way up it is."""

import os
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from edge.board.probes import Film, Filmed
from edge.errors import BundleError
from edge.recognition.arrays import Pixels
from edge.recognition.bundle.contents import load_bundle
from edge.recognition.camera.feed import open_feed
from edge.recognition.camera.settings import Rotation
from edge.recognition.camera.source import CameraError
from edge.recognition.detection.detect import Detector
from edge.recognition.detection.motion import is_dark
from edge.recognition.visit.policy import FacePolicy

_FRAMES = 8  # the first few come before the exposure has settled
_ROTATIONS: tuple[Rotation, ...] = (0, 90, 180, 270)
_SURE, _LEAD = 0.8, 0.05
_TILE, _CAPTION = 400, 50


def film(request: Film) -> Filmed:
    frames = list(islice(open_feed(request.source, 0), _FRAMES))
    if not frames:
        raise CameraError(f"{request.source} sent no picture. Check its connection.")
    pixels = frames[-1].pixels
    views = {turn: np.ascontiguousarray(np.rot90(pixels, -turn // 90)) for turn in _ROTATIONS}
    bundle = request.encoded_bundle_path
    return Filmed(
        width=pixels.shape[1],
        height=pixels.shape[0],
        dark=bool(is_dark(pixels)),
        upright=_upright(views, Path(os.fsdecode(bundle))) if bundle else None,
        preview=_side_by_side(views) if request.preview else None,
    )


def _upright(views: dict[Rotation, Pixels], bundle: Path) -> Rotation | None:
    """None unless one rotation clearly wins: the detector also fires on some upturned faces."""
    try:
        detector = Detector(load_bundle(bundle).networks.detector)
    except BundleError:
        return None
    scores = {turn: _best_upright_face(detector, view) for turn, view in views.items()}
    best, second, *_ = sorted(scores, key=lambda turn: -scores[turn])
    return best if scores[best] >= max(_SURE, scores[second] + _LEAD) else None


def _best_upright_face(detector: Detector, pixels: Pixels) -> float:
    best = 0.0
    for face in detector.find(pixels, FacePolicy().min_width * pixels.shape[1]):
        sideways, down = face.landmarks[3:].mean(axis=0) - face.landmarks[:2].mean(axis=0)
        if down > 2 * abs(sideways):
            best = max(best, float(face.confidence))
    return best


def _side_by_side(views: dict[Rotation, Pixels]) -> bytes:
    sheet = np.zeros((_CAPTION + _TILE, len(views) * _TILE, 3), np.uint8)
    for place, (turn, view) in enumerate(views.items()):
        zoom = (_TILE - 10) / max(view.shape)
        small = cv2.resize(view, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        left = place * _TILE
        sheet[_CAPTION : _CAPTION + small.shape[0], left : left + small.shape[1]] = small
        cv2.putText(sheet, str(turn), (left + 8, 38), cv2.FONT_HERSHEY_SIMPLEX, 1.2, (255,) * 3, 2)
    return cv2.imencode(".jpg", sheet)[1].tobytes()
