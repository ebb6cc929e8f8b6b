"""A first look through a camera, and which way up it is."""

import os
from pathlib import Path

import cv2
import numpy as np

from edge.interfaces.probes.requests import Film, Filmed
from edge.recognition.arrays import Pixels
from edge.recognition.bundle.contents import load_bundle
from edge.recognition.camera.feed import open_feed
from edge.recognition.camera.geometry import rotated
from edge.recognition.camera.source import CameraError
from edge.recognition.camera.stale import frozen_after, frozen_cause, has_sensor_noise
from edge.recognition.detection.detect import Detector
from edge.recognition.detection.motion import is_blank, is_dark
from edge.recognition.detection.orientation import ROTATIONS, upright_rotation
from edge.service.camera_address import revealed_source
from edge.system.errors import BundleError
from edge.system.settings.camera import Rotation

_FRAMES = 8  # the first few come before the exposure has settled
_TILE, _CAPTION = 400, 50


def film(request: Film) -> Filmed:
    pixels = _settled_picture(request)
    bundle = request.encoded_bundle_path
    return Filmed(
        width=pixels.shape[1],
        height=pixels.shape[0],
        dark=is_dark(pixels),
        upright=_upright(pixels, Path(os.fsdecode(bundle))) if bundle else None,
        preview=_side_by_side(pixels) if request.preview else None,
    )


def _settled_picture(request: Film) -> Pixels:
    source, first, pixels = revealed_source(request.source), None, None
    for count, frame in enumerate(open_feed(source, 0, infrared=request.infrared), 1):
        first, pixels = first or frame, frame.pixels
        may_be_frozen = frame.is_stale and has_sensor_noise(source) and not is_blank(pixels)
        if count >= _FRAMES and not may_be_frozen:
            break
        if may_be_frozen and frame.time - first.time > frozen_after(source):
            raise CameraError(frozen_cause(source))
    if pixels is None:
        raise CameraError(f"{source} sent no picture. Check its connection.")
    return pixels


def _upright(pixels: Pixels, bundle: Path) -> Rotation | None:
    try:
        return upright_rotation(Detector(load_bundle(bundle).networks.detector), pixels)
    except BundleError:
        return None


def _side_by_side(pixels: Pixels) -> bytes:
    sheet = np.zeros((_CAPTION + _TILE, len(ROTATIONS) * _TILE, 3), np.uint8)
    for place, turn in enumerate(ROTATIONS):
        view = rotated(pixels, turn)
        zoom = (_TILE - 10) / max(view.shape)
        small = cv2.resize(view, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        left = place * _TILE
        sheet[_CAPTION : _CAPTION + small.shape[0], left : left + small.shape[1]] = small
        cv2.putText(sheet, str(turn), (left + 8, 38), cv2.FONT_HERSHEY_SIMPLEX, 1.2, (255,) * 3, 2)
    return cv2.imencode(".jpg", sheet)[1].tobytes()
