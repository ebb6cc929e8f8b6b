"""Real faces, played through the door's own steps on a clip's clock."""

import cv2
import numpy as np
import pytest

from calibration.demo.film import porch
from edge.domain.verdict import Reason
from edge.recognition.bundle.contents import load_bundle
from edge.recognition.camera.files import read_frames
from edge.recognition.camera.frame import Frame
from edge.recognition.scoring.levels import Levels
from edge.recognition.visit.judge import Judge
from edge.recognition.visit.replay import decide
from edge.recognition.visit.watcher import Watcher
from edge.system.errors import BundleError
from edge.system.settings.faces import FacePolicy, Liveness

EMPTY = porch(None)


@pytest.fixture(scope="module")
def bundle(orl_household):
    return load_bundle(orl_household.bundle)


@pytest.fixture(scope="module")
def judge(bundle):
    return Judge(bundle, FacePolicy())


def outcomes(judge, *shots):
    watcher = Watcher(judge)
    pictures = [picture for picture, seconds in shots for _ in range(round(10 * seconds))]
    verdicts = [
        v for n, picture in enumerate(pictures) for v in watcher.see(Frame(picture, n / 10))
    ]
    return [v.person or v.reason for v in verdicts + watcher.finish() if not v.prompt]


def side_by_side(left, right):
    return np.hstack([porch(left, 60)[:, :320], porch(right, 390)[:, 320:]])


def test_a_long_stay_earns_one_opening(judge, orl):
    assert outcomes(judge, (porch(orl[0][9]), 15)) == ["first"]


@pytest.mark.parametrize(("away", "openings"), [(0.5, 1), (2, 1), (4, 2)])
def test_only_a_real_absence_begins_a_new_visit(judge, orl, away, openings):
    there = porch(orl[0][9]), 1
    assert outcomes(judge, there, (EMPTY, away), there) == ["first"] * openings


def test_faces_in_view_together_are_judged_separately(judge, orl):
    assert sorted(outcomes(judge, (side_by_side(orl[0][9], orl[1][9]), 1))) == ["first", "second"]
    assert outcomes(judge, (side_by_side(orl[5][0], orl[1][9]), 1)) == ["second", Reason.NO_MATCH]


def test_whoever_steps_into_an_admitted_persons_place_is_judged_afresh(judge, orl):
    first, second, stranger = (porch(photo) for photo in (orl[0][9], orl[1][9], orl[5][0]))
    assert outcomes(judge, (first, 1), (second, 2)) == ["first", "second"]
    assert outcomes(judge, (first, 1), (stranger, 8), (first, 4)) == ["first", "no match", "first"]


def test_a_resident_who_fades_in_slowly_is_seen(judge, orl):
    face = porch(orl[0][9])
    dawn = [(cv2.addWeighted(face, n / 60, EMPTY, 1 - n / 60, 0), 0.1) for n in range(61)]
    assert "first" in outcomes(judge, *dawn)


def test_only_a_near_face_inside_the_zone_counts(bundle, orl):
    shot = porch(orl[0][9]), 1
    assert outcomes(Judge(bundle, FacePolicy(min_width=0.4)), shot) == [Reason.TOO_FAR]
    assert outcomes(Judge(bundle, FacePolicy(zone=(0, 0, 0.3, 1))), shot) == [Reason.OUTSIDE_ZONE]


def test_a_resident_in_the_distance_does_not_open_the_door(judge, orl):
    far = EMPTY.copy()
    far[:132, :176] = cv2.resize(porch(orl[0][9]), (176, 132), interpolation=cv2.INTER_AREA)
    assert outcomes(judge, (far, 1)) == [Reason.TOO_FAR]


def test_a_face_in_the_dark_is_told_so(judge, orl):
    assert outcomes(judge, (porch(orl[0][9]) // 16, 1)) == [Reason.TOO_DARK]


@pytest.mark.parametrize("shape", [(480, 640), (1, 1), (3, 2000), (2000, 3)])
def test_noise_is_no_face(judge, shape):
    noise = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    assert decide(judge, [Frame(noise, 0)]).reason is Reason.NO_FACE


def test_liveness_cannot_be_asked_of_a_bundle_without_its_network(bundle):
    with pytest.raises(BundleError, match="--liveness both"):
        Judge(bundle, FacePolicy(liveness=Liveness.PASSIVE))


@pytest.mark.parametrize("tint", [(1, 1, 1), (1, 0.7, 0.9)])
def test_a_monochrome_camera_gets_the_honest_reason(trio_bundle, visits, tint):
    frames = (
        Frame((frame.pixels.mean(axis=2, keepdims=True) * tint).astype(np.uint8), frame.time)
        for frame in read_frames(visits["a"][1])
    )
    assert decide(Judge(load_bundle(trio_bundle), FacePolicy()), frames).reason is Reason.NO_COLOUR


def test_a_head_turned_aside_is_not_judged(judge, shared):
    clip = shared / "data/clips/other/head-pose-face-detection-female.gif"
    faces = [(frame, judge.detector.find(frame.pixels, 30)[0]) for frame in read_frames(clip)]
    assert {judge.not_asking(*sighting) for sighting in faces} == {None, Reason.TURNED_AWAY}


def test_the_visitor_is_prompted_well_before_the_refusal(judge, orl):
    watcher, dark = Watcher(judge), porch(orl[0][9]) // 16
    said = [(n / 10, v) for n in range(30) for v in watcher.see(Frame(dark, n / 10))]
    assert [(v.reason, v.prompt) for _, v in said] == [("too dark", True), ("too dark", False)]
    assert said[0][0] < 0.5


def test_strangers_coming_and_going_do_not_lock_a_resident_out(judge, orl):
    strangers = [shot for n in (4, 5, 6, 4, 5) for shot in ((porch(orl[n][0]), 1), (EMPTY, 2))]
    assert outcomes(judge, *strangers, (porch(orl[0][9]), 1)) == ["no match"] * 5 + ["first"]


def test_the_door_knows_a_stranger_again_from_another_picture(judge, orl):
    def signature(photo):
        frame = Frame(porch(photo), 0)
        return judge.look(frame, judge.detector.find(frame.pixels, 45)[0]).signature

    first, *others = (signature(photo) for photo in (orl[5][0], orl[5][1], orl[6][0], orl[7][0]))
    same = Levels.of(judge.matcher.encoder).same_visitor
    assert [first @ other >= same for other in others] == [True, False, False]


def test_a_stranger_nearest_to_a_resident_does_not_count_as_that_resident_staying(
    trio_bundle, visits
):
    a, d = (next(read_frames(visits[person][1])).pixels for person in "ad")
    judge = Judge(load_bundle(trio_bundle), FacePolicy())
    assert outcomes(judge, (a, 1), (d, 7), (a, 4)) == ["a", "no match", "a"]
