from dataclasses import replace

import numpy as np
import pytest

from benchmarks.flat_attacks import Trick, flat_attack, kind_of
from benchmarks.liveness import clear_turns, follow_faces, passes_turn
from benchmarks.relief_heads import turning_head
from benchmarks.staging import Scene, in_grey, portrait
from calibration.demo.film import porch
from calibration.networks.sources import DETECTOR, ModelStore
from edge.recognition.camera.files import read_frames
from edge.recognition.camera.frame import Frame
from edge.recognition.detection.detect import Detector
from edge.recognition.detection.quality import badly_placed, nose_offset
from edge.recognition.liveness.turn import Turn

WALL = Scene([Frame(porch(None), 0)], np.array([320.0, 240.0]), 70)


@pytest.fixture(scope="module")
def detector(models):
    return Detector(ModelStore(models).onnx(DETECTOR))


@pytest.fixture(scope="module")
def portraits(detector, orl):
    return [portrait(detector, photos[0]) for photos in orl[:4]]


@pytest.fixture(scope="module")
def head(detector, portraits):
    [track] = follow_faces(detector, turning_head(portraits[0], WALL, seed=1))
    return track


@pytest.fixture(scope="module")
def real_turn(shared):
    return list(read_frames(shared / "data/clips/other/head-pose-face-detection-female.gif"))


def proven(track):
    """A check that has just seen its first turn, and the sighting that completed it."""
    turn = Turn()
    for sighting in track:
        turn.follow(*sighting)
        if turn.proof:
            return turn, sighting
    pytest.fail("no turn was seen")


def retimed(track, rate):
    return [(Frame(frame.pixels, n / rate), face) for n, (frame, face) in enumerate(track)]


@pytest.mark.parametrize("filmed", [lambda frame: frame, in_grey], ids=["colour", "grey"])
def test_each_clear_real_turn_passes(detector, real_turn, filmed):
    [track] = follow_faces(detector, map(filmed, real_turn))
    assert [passes_turn(turn) for turn in clear_turns(track)] == [True, True]


@pytest.mark.parametrize("rate", [8, 15, 30])
def test_a_real_turn_passes_at_any_frame_rate(detector, real_turn, rate):
    [track] = follow_faces(detector, real_turn)
    assert passes_turn(retimed(track, rate))


def test_talking_and_signing_is_no_turn(detector, visits):
    for clips in visits.values():
        tracks = follow_faces(detector, read_frames(clips[0]))
        assert tracks
        assert not any(map(passes_turn, tracks))


def test_the_proof_spans_the_turn_and_can_be_recognised(head):
    turn, _ = proven(head)
    frames, faces = zip(*turn.proof, strict=True)
    assert len(frames) in (2, 3)
    assert [frame.time for frame in frames] == sorted({frame.time for frame in frames})
    assert abs(nose_offset(faces[-1])[0] - nose_offset(faces[0])[0]) > 0.15
    assert not any(map(badly_placed, faces))
    assert not turn.flat


def test_the_proof_stays_the_same_until_it_lapses(head):
    turn, (frame, face) = proven(head)
    proof = turn.proof
    for tenths in range(1, 30):
        turn.follow(Frame(frame.pixels, frame.time + tenths / 10), face)
        assert turn.proof is proof
    turn.follow(Frame(frame.pixels, frame.time + 3.1), face)
    assert turn.proof == ()


@pytest.mark.parametrize("seconds", [0.5, -1], ids=["gap", "clock runs back"])
def test_a_break_in_time_ends_the_proof(head, seconds):
    turn, (frame, face) = proven(head)
    turn.follow(Frame(frame.pixels, frame.time + seconds), face)
    assert turn.proof == ()


def test_a_jump_ends_the_proof(head):
    turn, (frame, face) = proven(head)
    aside = Frame(np.roll(frame.pixels, 100, axis=1), frame.time + 0.1)
    turn.follow(aside, face.moved(np.array([[1.0, 0, 100], [0, 1, 0]])))
    assert turn.proof == ()


@pytest.mark.parametrize("level", [0, 255])
def test_a_blank_frame_ends_the_proof(head, level):
    turn, (frame, face) = proven(head)
    for tenths in (1, 2):
        turn.follow(Frame(np.full_like(frame.pixels, level), frame.time + tenths / 10), face)
        assert turn.proof == ()


def test_cutting_between_the_ends_of_a_turn_fails(head):
    furthest = max(head, key=lambda s: abs(nose_offset(s[1])[0] - nose_offset(head[0][1])[0]))
    assert not passes_turn(retimed(([head[0]] * 4 + [furthest] * 4) * 4, 15))


def test_landmarks_that_sweep_over_a_still_picture_are_called_flat(head):
    frame, face = head[0]
    turn = Turn()
    for count in range(10):
        landmarks = face.landmarks.copy()
        landmarks[2, 0] += 0.02 * (count - 5) * face.width
        misled = replace(face, landmarks=landmarks)
        turn.follow(Frame(frame.pixels, count / 10), misled)
    assert turn.flat
    assert turn.proof == ()


@pytest.mark.parametrize("trick", Trick)
def test_no_synthetic_print_passes(detector, portraits, trick):
    seeds = [seed for seed in range(3 * len(Trick)) if kind_of(seed)[0] is trick]
    for picture, seed in zip(portraits, seeds, strict=False):
        tracks = follow_faces(detector, flat_attack(picture, WALL, seed))
        assert tracks
        assert not any(map(passes_turn, tracks))
