"""Attacks and residents before the door's own code. With liveness off, each attack would get in."""

import math
import os
import random
from dataclasses import replace

import msgspec
import numpy as np
import pytest

from benchmarks.flat_attacks import Edge, Trick, flat_attack, kind_of, swap
from benchmarks.imaging import GREYS, LIGHTS
from benchmarks.liveness.material import TURNING_CLIP, follow_faces, shows_depth
from benchmarks.liveness.night import answering_visit, looped_visit
from benchmarks.liveness.texture import from_near
from benchmarks.relief_heads import Movement, moving_head
from benchmarks.screen_attacks import screen_attack
from benchmarks.staging import Scene, portrait
from edge.domain.verdict import Check, Reason
from edge.recognition.bundle.contents import load_bundle, save_bundle
from edge.recognition.camera.files import read_frames
from edge.recognition.camera.frame import Frame
from edge.recognition.camera.source import PiCamera
from edge.recognition.detection.track import Track, Tracker
from edge.recognition.liveness.challenge import Misses
from edge.recognition.scoring.levels import Levels
from edge.recognition.visit.attempts import AttemptLimiter
from edge.recognition.visit.depth_gate import DepthGate
from edge.recognition.visit.evidence import LOOKS_PER_TRY, Look, Visit
from edge.recognition.visit.judge import Judge
from edge.recognition.visit.replay import decide
from edge.recognition.visit.watcher import Watcher
from edge.system.settings.camera import CameraConfig
from edge.system.settings.faces import FacePolicy, Liveness
from edge.vision.loop import load_judge
from edge.vision.messages import Job
from tests.program import facelatch, identify, train

OFF, PASSIVE, TURN, BOTH = Liveness.OFF, Liveness.PASSIVE, Liveness.TURN, Liveness.BOTH


@pytest.fixture(scope="module")
def album(shared):
    return sorted((shared / "data/caltech/man_01").iterdir())


@pytest.fixture(scope="module")
def bundle_path(tmp_path_factory, shared, album, visits):
    people = {
        "resident": album[:4],
        "turner": [shared / "data" / TURNING_CLIP],
        "signer": visits["a"][:1],
    }
    return train(tmp_path_factory.mktemp("attacks"), people, shared / "models")


@pytest.fixture(scope="module")
def doors(bundle_path):
    bundle = load_bundle(bundle_path)
    assert bundle.manifest.liveness is BOTH
    doors = {mode: Judge(bundle, FacePolicy(liveness=mode)) for mode in Liveness}
    return doors | {"night": Judge(bundle, FacePolicy(), infrared=True)}


@pytest.fixture(scope="module")
def picture(doors, album):
    return portrait(doors[OFF].detector, album[1])


@pytest.fixture(scope="module")
def stranger(doors, visits):
    return Scene.of(doors[OFF].detector, list(read_frames(visits["e"][0])))


@pytest.fixture(scope="module")
def nodding(visits):
    return list(read_frames(visits["a"][3]))


def lit(frames, light):
    return [Frame(LIGHTS[light](frame.pixels), frame.time) for frame in frames]


def held(pixels, seconds, start=0):
    return [Frame(pixels, start + tenths / 10) for tenths in range(round(10 * seconds))]


def all_said(judge, frames):
    watcher = Watcher(judge, chance=random.Random(0))
    return [verdict for frame in frames for verdict in watcher.see(frame)] + watcher.finish()


class TestResidents:
    @pytest.mark.parametrize("light", ["colour", "pink", "sodium"])
    def test_moving_by_oneself_opens_the_door(self, doors, nodding, light):
        assert decide(doors[BOTH], lit(nodding, light)).person == "signer"

    def test_a_quick_real_turn_opens_it(self, doors, shared):
        frames = list(read_frames(shared / "data" / TURNING_CLIP))
        assert decide(doors[BOTH], frames).person == "turner"
        assert decide(doors[TURN], lit(frames, "grey")).person == "turner"

    def test_keeping_still_earns_a_prompt_and_the_depth_check_is_named(self, doors, nodding):
        prompt, refusal = all_said(doors[BOTH], held(nodding[0].pixels, 3))
        assert (prompt.reason, prompt.prompt) == (Reason.TURN_HEAD, True)
        assert 0.5 < prompt.seen_at < 1
        assert (refusal.reason, refusal.nearest) == (Reason.TURN_HEAD, "signer")
        assert refusal.check is Check.DEPTH

    def test_waiting_uses_up_no_tries(self, doors, nodding):
        later = [Frame(frame.pixels, frame.time + 7) for frame in nodding]
        assert decide(doors[BOTH], held(nodding[0].pixels, 7) + later).person == "signer"

    def test_a_still_stranger_is_no_match(self, doors, stranger):
        assert decide(doors[BOTH], held(stranger.at(0), 1)).reason is Reason.NO_MATCH

    def test_depth_from_the_walk_up_needs_no_prompt(self, bundle_path, picture, stranger):
        walk = list(moving_head(picture, stranger, 4, Movement.WALK_UP))
        judge = Judge(load_bundle(bundle_path), FacePolicy(liveness=TURN))
        [last] = judge.detector.find(walk[-1].pixels, 45)[:1]
        policy = FacePolicy(min_width=0.95 * last.width / 640, liveness=TURN)
        said = all_said(Judge(load_bundle(bundle_path), policy), walk)
        assert [verdict.reason for verdict in said] == [Reason.TOO_FAR, Reason.MATCH]

    def test_a_near_face_is_told_to_step_back_and_then_gets_in(self, doors, album):
        pixels = next(read_frames(album[0])).pixels
        near = from_near(pixels, doors[OFF].detector.find(pixels, 45)[0], 0.55)
        *advice, opening = all_said(doors[PASSIVE], held(near, 3) + held(pixels, 3, start=3))[:3]
        assert [(v.reason, v.prompt) for v in advice] == [("step back", True), ("step back", False)]
        assert opening.person == "resident"

    @pytest.mark.parametrize("objection", [Reason.TOO_NEAR, Reason.BLURRED, Reason.SPOOF])
    def test_only_a_spoof_tightens_the_door(self, doors, objection):
        limiter = AttemptLimiter(Levels.of(doors[BOTH].matcher.encoder))
        for now in range(5):
            visit = Visit(["resident"], 4, limiter, now)
            for _ in range(LOOKS_PER_TRY):
                visit.add(Look(now, np.array([9.0]), objection, np.ones(1)))
            assert visit.refusal(now, leaving=True).reason is objection
        tightened = limiter.tightening(5) > 0, limiter.live_lead_needed(5) > 1
        assert tightened == (objection is Reason.SPOOF,) * 2


class TestAttacks:
    def test_a_seed_fixes_the_attack(self, picture, stranger):
        first, again, other = (next(flat_attack(picture, stranger, s)).pixels for s in (1, 1, 34))
        assert np.array_equal(first, again)
        assert not np.array_equal(first, other)

    def test_depth_stops_a_cut_out_that_texture_admits(self, doors, picture, stranger):
        seeds = [seed for seed in range(3 * len(Trick)) if kind_of(seed)[1] is Edge.CUT_OUT]
        attacks = (list(flat_attack(picture, stranger, seed)) for seed in seeds)
        frames = next(film for film in attacks if decide(doors[PASSIVE], film).person)
        assert decide(doors[BOTH], frames).person is None

    def test_depth_stops_a_screen_that_fills_the_picture(self, doors, picture):
        attacks = (list(screen_attack(picture, seed)) for seed in range(10))
        frames = next(film for film in attacks if decide(doors[PASSIVE], film).person)
        assert decide(doors[BOTH], frames).person is None

    def test_texture_stops_a_bordered_print_and_is_named(self, doors, picture, stranger):
        assert kind_of(0)[1] is Edge.BORDER
        verdict = decide(doors[BOTH], flat_attack(picture, stranger, 0))
        assert (verdict.reason, verdict.check) == (Reason.SPOOF, Check.TEXTURE)

    @pytest.mark.parametrize("mode", [PASSIVE, TURN, BOTH])
    def test_a_live_stranger_lends_nothing_to_a_print(self, doors, picture, stranger, mode):
        frames = list(swap(picture, stranger, seed=0, raised_at=1))
        assert decide(doors[OFF], frames).person == "resident"
        assert decide(doors[mode], frames).person is None

    def test_a_stranger_cannot_lend_depth_to_a_print(self, doors, shared, picture, stranger):
        detector = doors[OFF].detector
        face = portrait(detector, sorted((shared / "data/caltech/man_02").iterdir())[0])
        turning = list(moving_head(face, stranger, seed=1, seconds=2))
        assert shows_depth(detector, turning)
        frames = list(swap(picture, Scene.of(detector, turning), seed=0, raised_at=2))
        assert decide(doors[OFF], frames).person == "resident"
        assert decide(doors[TURN], frames).person is None


class TestNight:
    @pytest.mark.parametrize("light", GREYS)
    def test_grey_is_refused_unless_the_camera_is_infrared(self, doors, nodding, light):
        assert decide(doors[BOTH], lit(nodding, light)).reason is Reason.NO_COLOUR

    def test_colour_needs_no_challenge(self, doors, nodding):
        assert decide(doors["night"], nodding).person == "signer"

    @pytest.mark.parametrize("movement", [Movement.TURN, Movement.NOD])
    def test_answering_the_prompt_opens_the_door(self, doors, picture, stranger, movement):
        said = answering_visit(doors["night"], picture, stranger, 1, movement, "tinted grey")
        reasons = [verdict.reason for verdict in said]
        assert reasons == [Reason.HOLD_STILL, Reason.TURN_HEAD, Reason.MATCH]

    def test_a_looped_clip_does_not(self, doors, nodding):
        frames = lit(nodding, "grey")
        assert decide(doors[TURN], frames).person == "signer"
        said = looped_visit(doors["night"], frames, seed=0)
        assert not any(verdict.person for verdict in said)
        assert Check.CHALLENGE in {verdict.check for verdict in said}

    @pytest.mark.parametrize("answered_by", ["man_01", "man_02"], ids=["resident", "stranger"])
    def test_only_the_face_that_answered_gets_in(
        self, doors, shared, picture, stranger, answered_by
    ):
        """Whoever answers, a video of the resident is raised straight afterwards."""
        judge = doors["night"]
        gate, person = DepthGate(judge, Misses(), random.Random(1)), 0
        assert judge.manifest.people[person] == "resident"
        [video] = follow_faces(
            judge.detector, moving_head(picture, stranger, 1, light="grey", seconds=1.6)
        )
        look = judge.examine(*video[0])
        photo = sorted((shared / "data/caltech" / answered_by).iterdir())[1]
        head, prompts = portrait(judge.detector, photo), [math.inf]
        tracker = Tracker(judge.detector, 0.07)
        for frame in moving_head(head, stranger, 1, Movement.TURN, 25, "grey", lambda: prompts[-1]):
            if frame.time < prompts[-1]:
                gate.objection(person, look._replace(time=frame.time))
            if gate.follow(tracker.follow(frame)[0]) is Reason.TURN_HEAD:
                prompts.append(frame.time)
            if gate.has_news:
                break
        assert gate.has_news
        for shown, face in video:
            now = frame.time + 0.5 + shown.time
            gate.follow(Track(face, Frame(shown.pixels, now), is_new=True))
        opens = gate.objection(person, look._replace(time=now)) is None
        assert opens == (answered_by == "man_01")

    def test_a_photo_misses_the_prompt(self, doors, nodding):
        said = all_said(doors["night"], lit(held(nodding[0].pixels, 7), "grey"))
        assert [v.reason for v in said if not v.prompt] == [Reason.MISSED_PROMPT]


def test_identify_checks_a_clip_in_full_and_says_that_a_photo_gets_less(bundle_path, album, visits):
    photo, clip = identify(bundle_path, album[5], visits["a"][3])
    assert (photo["person"], "texture alone" in photo["note"]) == ("resident", True)
    assert (clip["person"], "note" in clip) == ("signer", False)
    assert "texture alone" in facelatch("identify", bundle_path, album[5]).stdout


@pytest.mark.parametrize(
    ("trained_as", "asked", "real_pins", "mode"),
    [
        (1, None, True, BOTH),
        (1, PASSIVE, True, PASSIVE),
        (1, None, False, PASSIVE),
        (2, None, True, PASSIVE),
    ],
)
def test_passive_drives_real_pins_only_if_it_was_chosen(
    bundle_path, tmp_path, trained_as, asked, real_pins, mode
):
    bundle, path = load_bundle(bundle_path), tmp_path / "passive.bundle"
    manifest = msgspec.structs.replace(bundle.manifest, liveness=PASSIVE, trained_as=trained_as)
    save_bundle(replace(bundle, manifest=manifest), path)
    camera, faces = CameraConfig(infrared=True), FacePolicy(liveness=asked)
    judge = load_judge(Job(os.fsencode(path), PiCamera(), camera, faces, real_pins=real_pins))
    assert (judge.mode, judge.infrared) == (mode, True)
    assert faces.liveness_for(judge.manifest.liveness) is mode
