"""Work that the door leaves out, and what must come out the same without it."""

import itertools
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest

from calibration.demo.film import porch
from edge.recognition.bundle.contents import load_bundle
from edge.recognition.camera.files import read_frames
from edge.recognition.camera.frame import Frame
from edge.recognition.detection.motion import Motion
from edge.recognition.scoring.matcher import SHORTLIST
from edge.recognition.scoring.normalisation import Comparison
from edge.recognition.scoring.templates import Templates
from edge.recognition.visit.evidence import SUPPORT
from edge.recognition.visit.judge import Judge
from edge.recognition.visit.watcher import Watcher
from edge.system.settings.faces import FacePolicy
from edge.system.side_by_side import on_other_cores


@pytest.fixture(scope="module")
def bundle(trio_bundle):
    return load_bundle(trio_bundle)


@pytest.fixture(scope="module")
def judge(bundle):
    return Judge(bundle, FacePolicy())


def sighting(judge, clip):
    frame = next(read_frames(clip))
    return frame, judge.detector.find(frame.pixels, 40)[0]


def test_a_shortlist_gives_the_full_score_or_a_refusal(judge, visits):
    random, own = np.random.default_rng(0), judge.matcher.templates
    others = Templates(*(column[random.integers(3, size=300)] for column in own))
    others = others._replace(blocks=others.blocks * random.uniform(0, 0.5, (300, 1)))
    crowd = Templates(*map(np.concatenate, zip(own, others, strict=True)))
    matcher = replace(judge.matcher, templates=crowd)
    frame, face = sighting(judge, visits["b"][1])
    features = matcher.encoder(judge.sample(frame.pixels, face))
    [full], [quick] = (
        matcher.impostors.scores(Comparison.of(features, crowd)),
        matcher.scores(features),
    )
    order = np.argsort(-crowd.cosines(features)[0])
    assert quick[order[:SHORTLIST]] == pytest.approx(full[order[:SHORTLIST]], abs=1e-3)
    assert (quick[order[SHORTLIST:]] < 0).all()
    assert quick.argmax() == full.argmax() == 1


def test_other_cores_give_the_same_look(bundle, judge, visits):
    seen = sighting(judge, visits["a"][1])
    alone, spread = judge.look(*seen), Judge(bundle, FacePolicy(), on_other_cores()).look(*seen)
    assert (alone.scores == spread.scores).all()


@pytest.mark.parametrize("person", ["a", "e"])
def test_liveness_is_skipped_only_for_a_face_that_is_nobodys(judge, visits, person):
    with patch.object(judge, "objection", return_value="spoof"):
        look = judge.look(*sighting(judge, visits[person][1]), doubt=False)
    could_open = look.scores.max() >= judge.manifest.threshold - SUPPORT
    assert (could_open, look.objection) == ((True, "spoof") if person == "a" else (False, None))


def test_changing_light_is_no_motion_but_a_small_face_is(orl):
    scene, motion = porch(None), Motion()
    motion.changed(scene)
    ramp = np.linspace(0.75, 1.1, scene.shape[1])[:, None]
    assert not motion.changed((scene * ramp).clip(0, 255).astype(np.uint8))
    scene[200:256, 300:346] = next(read_frames(orl[0][0])).pixels[::2, ::2]
    assert motion.changed(scene)


def test_endless_rain_is_searched_less_and_hides_nobody(judge, visits):
    random, watcher = np.random.default_rng(0), Watcher(judge)
    clock = (count / 30 for count in itertools.count())

    def rain(frames):
        for _ in range(frames):
            pixels = porch(None)
            pixels[:, (x := random.integers(600)) : x + 30] = 255
            watcher.see(Frame(pixels, next(clock)))

    rain(130)
    with patch.object(judge.detector, "search", wraps=judge.detector.search) as search:
        rain(30)
    assert 5 <= search.call_count <= 7
    arrival = itertools.islice(read_frames(visits["a"][1]), 12)
    said = [v for frame in arrival for v in watcher.see(Frame(frame.pixels, next(clock)))]
    assert [verdict.person for verdict in said] == ["a"]
