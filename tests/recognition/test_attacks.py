"""Synthetic photo attacks against the door's own code. With liveness off, each would get in."""

import numpy as np
import pytest

from benchmarks.flat_attacks import Edge, flat_attack, kind_of, swap
from benchmarks.liveness import TURNING_CLIP, follow_faces, passes_turn
from benchmarks.relief_heads import turning_head
from benchmarks.staging import Scene, in_grey, portrait
from edge.domain.verdict import Reason
from edge.recognition.bundle.contents import load_bundle
from edge.recognition.camera.files import read_frames
from edge.recognition.visit.judge import Judge
from edge.recognition.visit.replay import decide
from edge.system.settings.faces import FacePolicy, Liveness
from tests.program import train


@pytest.fixture(scope="module")
def album(shared):
    return sorted((shared / "data/caltech/man_01").iterdir())


@pytest.fixture(scope="module")
def doors(tmp_path_factory, shared, album):
    people = {"resident": album[:4], "turner": [shared / "data" / TURNING_CLIP]}
    folder = tmp_path_factory.mktemp("attacks")
    bundle = load_bundle(train(folder, people, shared / "models", "--liveness", "turn"))
    assert bundle.manifest.liveness is Liveness.TURN
    return {mode: Judge(bundle, FacePolicy(liveness=mode)) for mode in Liveness}


@pytest.fixture(scope="module")
def picture(doors, album):
    return portrait(doors[Liveness.OFF].detector, album[1])


@pytest.fixture(scope="module")
def stranger(doors, visits):
    return Scene.of(doors[Liveness.OFF].detector, list(read_frames(visits["e"][0])))


def test_a_seed_fixes_the_attack(picture, stranger):
    first, again, other = (next(flat_attack(picture, stranger, s)).pixels for s in (1, 1, 25))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_a_resident_who_really_turns_gets_in_without_colour(doors, shared):
    frames = map(in_grey, read_frames(shared / "data" / TURNING_CLIP))
    assert decide(doors[Liveness.TURN], frames).person == "turner"


def test_both_checks_admit_a_real_turn_and_need_colour(doors, shared):
    frames = list(read_frames(shared / "data" / TURNING_CLIP))
    assert decide(doors[Liveness.BOTH], frames).person == "turner"
    assert decide(doors[Liveness.BOTH], map(in_grey, frames)).reason is Reason.NO_COLOUR


def test_both_checks_stop_a_cut_out_that_passive_admits(doors, picture, stranger):
    seeds = [seed for seed in range(24) if kind_of(seed)[1] is Edge.CUT_OUT]
    attacks = (list(flat_attack(picture, stranger, seed)) for seed in seeds)
    frames = next(film for film in attacks if decide(doors[Liveness.PASSIVE], film).person)
    assert decide(doors[Liveness.BOTH], frames).person is None


def test_a_resident_who_keeps_still_is_asked_to_turn(doors, picture, stranger):
    frames = list(turning_head(picture, stranger, seed=1, degrees=0))
    assert decide(doors[Liveness.OFF], frames).person == "resident"
    assert decide(doors[Liveness.TURN], frames).reason is Reason.TURN_HEAD


@pytest.mark.parametrize("seed", range(8), ids=lambda seed: kind_of(seed)[0])
def test_turn_keeps_a_print_out(doors, picture, stranger, seed):
    frames = list(flat_attack(picture, stranger, seed))
    assert decide(doors[Liveness.OFF], frames).person == "resident"
    assert decide(doors[Liveness.TURN], frames).person is None


@pytest.mark.parametrize("seed", [0, 3, 6])
def test_passive_keeps_a_bordered_print_out(doors, picture, stranger, seed):
    assert kind_of(seed)[1] is Edge.BORDER
    verdict = decide(doors[Liveness.PASSIVE], flat_attack(picture, stranger, seed))
    assert verdict.reason is Reason.SPOOF


@pytest.mark.parametrize("mode", [Liveness.PASSIVE, Liveness.TURN, Liveness.BOTH])
def test_a_live_stranger_cannot_lend_liveness_to_a_print(doors, picture, stranger, mode):
    frames = list(swap(picture, stranger, seed=0, raised_at=1))
    assert decide(doors[Liveness.OFF], frames).person == "resident"
    assert decide(doors[mode], frames).person is None


def test_a_stranger_cannot_lend_a_turn_to_a_print(doors, shared, picture, stranger):
    detector = doors[Liveness.OFF].detector
    face = portrait(detector, sorted((shared / "data/caltech/man_02").iterdir())[0])
    turning = list(turning_head(face, stranger, seed=1))
    assert any(map(passes_turn, follow_faces(detector, turning)))
    frames = list(swap(picture, Scene.of(detector, turning), seed=0, raised_at=turning[-1].time))
    assert decide(doors[Liveness.OFF], frames).person == "resident"
    assert decide(doors[Liveness.TURN], frames).person is None
