import queue
from unittest.mock import patch

import numpy as np
import pytest

from calibration.demo.film import porch
from edge.recognition.bundle.contents import load_bundle
from edge.recognition.camera.frame import Frame
from edge.recognition.camera.geometry import rotated
from edge.recognition.camera.source import PiCamera
from edge.recognition.detection.orientation import ROTATIONS, is_upturned, upright_rotation
from edge.recognition.visit.judge import Judge
from edge.system.settings.camera import CameraConfig
from edge.system.settings.faces import FacePolicy
from edge.vision.loop import VisionLoop
from edge.vision.messages import Job, Picture
from edge.vision.monitor import OrientationCheck


@pytest.fixture(scope="module")
def judge(orl_household):
    return Judge(load_bundle(orl_household.bundle), FacePolicy())


@pytest.mark.parametrize("turn", ROTATIONS)
def test_the_rotation_that_makes_a_face_upright(judge, orl, turn):
    pixels = rotated(porch(orl[0][9]), -turn % 360)
    assert upright_rotation(judge.detector, pixels) == turn


def test_an_empty_porch_has_no_way_up(judge):
    assert upright_rotation(judge.detector, porch(None)) is None


@pytest.mark.parametrize("turn", [0, 180])
def test_an_upturned_face_is_told_from_an_upright_one(judge, orl, turn):
    pictures = [rotated(porch(photos[0]), turn) for photos in orl]
    said = [
        is_upturned(judge.detector, pixels, face)
        for pixels in pictures
        for face in judge.detector.find(pixels, 45)
    ]
    assert len(said) >= 5
    assert set(said) == {turn == 180}


@pytest.mark.parametrize(
    ("setting", "wrong_by", "right"), [(0, 90, 90), (0, 180, 180), (90, 270, 0)]
)
def test_the_door_names_the_setting_until_it_sees_an_upright_face(
    judge, orl, setting, wrong_by, right
):
    upright = porch(orl[0][9])
    pictures = [rotated(upright, -wrong_by % 360)] * 3 + [upright] * 30
    job = Job(b"", PiCamera(), CameraConfig(rotation=setting), FacePolicy())
    frames = (Frame(pixels, count / 2) for count, pixels in enumerate(pictures))
    reports = VisionLoop(job, judge, queue.SimpleQueue()).reports(frames)
    before, wrong, after = (report.fault for report in reports if isinstance(report, Picture))
    assert f"`camera.rotation = {right}`" in wrong
    assert before is after is None


@pytest.mark.parametrize(("rain", "most"), [(False, 1), (True, 10)])
def test_an_empty_porch_is_seldom_searched(judge, rain, most):
    check, random = OrientationCheck(), np.random.default_rng(0)
    with patch("edge.vision.monitor.upright_rotation", wraps=upright_rotation) as search:
        for count in range(600):
            pixels = porch(None)
            if rain:
                pixels[:, (x := random.integers(600)) : x + 30] = 255
            check.see(Frame(pixels, count / 10), judge.detector)
    assert 1 <= search.call_count <= most
