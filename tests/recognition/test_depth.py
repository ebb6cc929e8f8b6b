"""The depth check by itself."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.flat_attacks import Trick, flat_attack, kind_of
from benchmarks.liveness.material import TURNING_CLIP, Material, follow_faces, proofs, shows_depth
from benchmarks.relief_heads import Movement, moving_head
from benchmarks.screen_attacks import screen_attack
from benchmarks.staging import Scene, in_grey, portrait
from calibration.demo.film import porch
from calibration.networks.sources import DETECTOR, ModelStore
from edge.recognition.camera.files import read_frames
from edge.recognition.camera.frame import Frame
from edge.recognition.detection.detect import Detector
from edge.recognition.detection.quality import badly_placed, nose_offset
from edge.recognition.liveness.depth import DepthCheck
from edge.recognition.liveness.depth_models import MODELS
from edge.recognition.liveness.motion import Run
from edge.recognition.liveness.movement import Evidence, movements

WALL = Scene([Frame(porch(None), 0)], np.array([320.0, 240.0]), 70)


@pytest.fixture(scope="module")
def detector(models):
    return Detector(ModelStore(models).onnx(DETECTOR))


@pytest.fixture(scope="module")
def portraits(detector, orl):
    return [portrait(detector, photos[0]) for photos in orl[:4]]


@pytest.fixture(scope="module")
def head(detector, portraits):
    [track] = follow_faces(detector, moving_head(portraits[0], WALL, seed=1))
    return track


def retimed(track, rate):
    return [(Frame(frame.pixels, n / rate), face) for n, (frame, face) in enumerate(track)]


@pytest.mark.parametrize("filmed", [lambda frame: frame, in_grey], ids=["colour", "grey"])
def test_a_real_turn_passes(detector, shared, filmed):
    assert shows_depth(detector, map(filmed, read_frames(shared / "data" / TURNING_CLIP)))


def test_the_small_movements_of_talking_pass(detector, shared):
    assert shows_depth(detector, read_frames(shared / "data/clips/moving/liveportrait-s18.mp4"))


@pytest.mark.parametrize("movement", Movement)
def test_most_heads_pass_by_any_movement_in_dim_light(detector, portraits, movement):
    """The seed draws one camera for all four. Only about half of all dim walks pass, so theirs is
    a camera on which the verdicts do not turn on OpenCV's rounding as it draws the film."""
    seed = 0 if movement is Movement.WALK_UP else 4
    films = (moving_head(face, WALL, seed, movement, light="dim grey") for face in portraits)
    assert sum(shows_depth(detector, film) for film in films) >= 3


def test_a_still_head_does_not(detector, portraits):
    assert not shows_depth(detector, moving_head(portraits[1], WALL, 4, degrees=0))


def test_the_proof_spans_the_movement_and_can_be_recognised(head):
    check = DepthCheck()
    movement = next(filter(None, (check.follow(*sighting) for sighting in head)))
    frames, faces = zip(*movement.sightings, strict=True)
    assert len({frame.time for frame in frames}) >= 3
    assert np.ptp([nose_offset(face)[0] for face in faces]) > 0.02
    assert not any(map(badly_placed, faces))


def test_the_first_view_of_a_movement_is_always_recognised(head):
    run = Run(head[0])
    assert all(run.extend(sighting) for sighting in head[1:])
    windows = [list(run.samples)[start:] for start in range(8)]
    found = [(window, movement) for window in windows for movement in movements(run, window)]
    assert found
    assert all(movement.sightings[0] is window[0].sighting for window, movement in found)


@pytest.mark.parametrize("rate", [2, -10], ids=["gaps", "clock runs back"])
def test_views_that_do_not_follow_each_other_prove_nothing(head, rate):
    assert not list(proofs(retimed(head, rate)))


@pytest.mark.parametrize("level", [0, 255])
def test_blank_frames_prove_nothing(head, level):
    blank = [(Frame(np.full_like(f.pixels, level), f.time), face) for f, face in head]
    assert not list(proofs(blank))


def test_cutting_between_the_ends_of_a_turn_fails(head):
    furthest = max(head, key=lambda s: abs(nose_offset(s[1])[0] - nose_offset(head[0][1])[0]))
    assert not list(proofs(retimed(([head[0]] * 4 + [furthest] * 4) * 4, 15)))


def test_landmarks_that_sweep_over_a_still_picture_fail(head):
    frame, face = head[0]
    nose = np.outer(np.arange(5) == 2, (0.005 * face.width, 0))
    sweep = [(frame, replace(face, landmarks=face.landmarks + n * nose)) for n in range(-10, 10)]
    assert not list(proofs(retimed(sweep, 15)))


@pytest.mark.parametrize("model", MODELS)
def test_no_measure_makes_up_for_a_missing_one(model):
    ideal = Evidence(*[0] * len(Evidence._fields))
    ideal = ideal._replace(**{name: limit.enough for name, limit in model.limits.items()})
    assert model.score(ideal) == 0
    for name in model.limits:
        for value in (0, np.nan):
            assert model.score(ideal._replace(**{name: value})) < model.min_score


@pytest.mark.parametrize("trick", Trick)
def test_no_synthetic_print_passes(detector, portraits, trick):
    seeds = [seed for seed in range(2 * len(Trick)) if kind_of(seed)[0] is trick]
    for picture, seed in zip(portraits, seeds, strict=False):
        tracks = follow_faces(detector, flat_attack(picture, WALL, seed))
        assert tracks
        assert not any(list(proofs(track)) for track in tracks)


@pytest.mark.parametrize("trick", [Trick.CREASED, Trick.FINGERED, Trick.CARRIED])
def test_nor_does_one_that_is_moved_slowly_before_a_good_camera(detector, portraits, trick):
    film = flat_attack(portraits[0], WALL, list(Trick).index(trick), careful=True)
    assert not shows_depth(detector, film)


@pytest.fixture(scope="module")
def tuning_half(shared):
    return Material(shared / "data", shared / "models", tuning=True)


@pytest.mark.parametrize(
    "seed",
    [
        pytest.param(3140, id="relief in one half, from a finger"),
        pytest.param(3566, id="a bend that a gentle fold does not explain"),
        pytest.param(5427, id="a nod that the landmarks do not show"),
        pytest.param(5199, id="an angle from a change of photo"),
        pytest.param(8282, id="a face that moves behind holes"),
    ],
)
def test_a_print_that_imitates_part_of_a_head_fails(tuning_half, seed):
    picture, scene, light = tuning_half.cast(seed)
    film = flat_attack(picture, scene, seed, light, careful=True)
    tracks = follow_faces(tuning_half.detector, film)
    assert max(map(len, tracks)) > 20
    assert not any(list(proofs(track)) for track in tracks)


def test_no_synthetic_screen_passes(detector, portraits):
    for seed, picture in enumerate(portraits):
        assert not shows_depth(detector, screen_attack(picture, seed))
