"""The texture check, frame by frame: under colour casts, and on blurred and near live faces."""

from pathlib import Path

import cv2
import numpy as np

from benchmarks.flat_attacks import flat_attack
from benchmarks.imaging import CASTS, GREYS
from benchmarks.liveness.material import PHOTOS_EACH, Material
from benchmarks.liveness.tally import Tally
from calibration.networks.sources import LIVENESS
from edge.domain.verdict import Reason
from edge.recognition.arrays import Pixels
from edge.recognition.camera.files import read_frames
from edge.recognition.detection.face import Face
from edge.recognition.liveness.texture import TextureCheck

PRINTS = 100


def casts_and_advice(material: Material) -> None:
    check, tally = TextureCheck(material.store.onnx(LIVENESS)), Tally()

    def judge(row: str, pixels: Pixels) -> None:
        for face in material.detector.find(pixels, 0.07 * pixels.shape[1])[:1]:
            objection = check.objection(pixels, face)
            tally.add(row, "passed", objection is None)
            tally.add(row, "spoof", objection is Reason.SPOOF)
            tally.add(row, "no colour", objection is Reason.NO_COLOUR)

    for photo in _live_files(material):
        pixels = next(read_frames(photo)).pixels
        for light, tinted in (CASTS | GREYS).items():
            judge(f"live, {light}", tinted(pixels))
        for blur in (1.5, 3):
            judge(f"live, blurred by {blur}", cv2.GaussianBlur(pixels, (0, 0), blur))
        for face in material.detector.find(pixels, 0.07 * pixels.shape[1])[:1]:
            for share in (0.4, 0.55):
                judge(f"live, {share:.0%} of the width", from_near(pixels, face, share))
    for seed in range(material.first_seed, material.first_seed + PRINTS):
        picture, scene, _ = material.cast(seed)
        for light in CASTS:
            judge(f"print, {light}", next(flat_attack(picture, scene, seed, light)).pixels)
    tally.show("The texture check, single frames")


def _live_files(material: Material) -> list[Path]:
    photos = [photo for a in material.albums("caltech").values() for photo in a[:PHOTOS_EACH]]
    for album in material.albums("pointing04").values():
        photos += [photo for photo in album if photo.stem.endswith("tilt+0_pan+0")]
    return photos + [clip for clips in material.albums("clips/visits").values() for clip in clips]


def from_near(pixels: Pixels, face: Face, share: float) -> Pixels:
    """A 640×480 crop, of whose width the face fills `share`."""
    size = face.width / share * np.array([1, 0.75])
    left, top = np.maximum(face.centre - size / 2, 0).astype(int)
    return cv2.resize(pixels[top : top + int(size[1]), left : left + int(size[0])], (640, 480))
