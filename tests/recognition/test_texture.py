"""The texture check by itself, on its makers' samples and on live photos."""

import cv2
import numpy as np
import pytest

from benchmarks.imaging import CASTS, GREYS, Camera
from benchmarks.liveness.texture import from_near
from calibration.networks.sources import DETECTOR, LIVENESS, ModelStore
from edge.domain.verdict import Reason
from edge.recognition.camera.files import read_frames
from edge.recognition.detection.detect import Detector
from edge.recognition.liveness.texture import TextureCheck


@pytest.fixture(scope="module")
def detector(shared):
    return Detector(ModelStore(shared / "models").onnx(DETECTOR))


@pytest.fixture(scope="module")
def objection(shared, detector):
    check = TextureCheck(ModelStore(shared / "models").onnx(LIVENESS))
    return lambda pixels: check.objection(pixels, detector.find(pixels, 45)[0])


@pytest.fixture(scope="module")
def live(shared):
    people = sorted((shared / "data/caltech").iterdir())[:12:2]
    return [next(read_frames(min(person.iterdir()))).pixels for person in people]


@pytest.mark.parametrize("cast", CASTS)
@pytest.mark.parametrize("sample", ["F1", "F2"], ids=["print", "screen"])
def test_no_cast_hides_a_real_fake(shared, objection, sample, cast):
    pixels = next(read_frames(shared / f"data/spoof/image_{sample}.jpg")).pixels
    assert objection(CASTS[cast](pixels)) is Reason.SPOOF


@pytest.mark.parametrize("cast", CASTS)
def test_live_faces_pass_under_a_cast(objection, live, cast):
    assert [objection(CASTS[cast](pixels)) for pixels in live].count(None) >= len(live) - 1


@pytest.mark.parametrize("tint", GREYS)
def test_tinted_grey_is_grey_even_where_it_clips(objection, live, tint):
    camera = Camera(10, 1, noise=4, exposure=0, row_delay=0, quality=80, light="colour")
    for pixels in live:
        filmed = camera.record(GREYS[tint](pixels), np.random.default_rng(0))
        assert objection(filmed) is Reason.NO_COLOUR


def test_a_blurred_live_face_gets_advice(objection, live):
    said = {objection(cv2.GaussianBlur(pixels, (0, 0), 3)) for pixels in live}
    assert said - {None} == {Reason.BLURRED}


def test_a_near_live_face_gets_advice(detector, objection, live):
    said = {objection(from_near(pixels, detector.find(pixels, 45)[0], 0.55)) for pixels in live}
    assert said - {None} == {Reason.TOO_NEAR}
