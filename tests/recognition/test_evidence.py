import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge.domain.verdict import Check, Reason
from edge.recognition.scoring.levels import Levels
from edge.recognition.visit.attempts import MEMORY_SECONDS, AttemptLimiter, Tries, threshold_rise
from edge.recognition.visit.evidence import PATIENCE, Look, Visit

THRESHOLD = 5
ANN, BOB, STRANGER = (12, 0), (0, 12), (2, 1)
LEVELS = Levels(0.3, 0.1, 0.3, different=0.2, stranger=0.1, twin=0.9, same_visitor=0.9)
BARELY_ANN = (5.4, 0)


class Porch:
    """Visits one after another, at 30 frames a second. Faces are told apart by a number."""

    def __init__(self):
        self.now = 0.0
        self.limiter = AttemptLimiter(LEVELS)

    def visit(self, looks, face=0):
        """Each (scores, objection) is the next look that the visit asks for."""
        visit, verdicts = Visit(["Ann", "Bob"], THRESHOLD, self.limiter, self.now), []
        for scores, objection in looks:
            while not visit.wants_look(self.now):
                self.now += 1 / 30
            look = Look(self.now, np.array(scores, float), objection, np.eye(200)[face])
            verdicts.append(visit.add(look))
            self.now += 1 / 30
        verdicts.append(visit.refusal(self.now, leaving=True))
        self.now += 2
        return [verdict.person or verdict.reason for verdict in verdicts if verdict]


def live(scores, count):
    return [(scores, None)] * count


def fake(scores, count):
    return [(scores, Reason.SPOOF)] * count


@pytest.mark.parametrize(
    ("looks", "outcome"),
    [
        pytest.param(live(BOB, 3), "Bob", id="three looks open"),
        pytest.param(live(ANN, 2), Reason.TOO_BRIEF, id="two do not"),
        pytest.param(live(ANN, 90), "Ann", id="a long stay opens once"),
        pytest.param(live(STRANGER, 6) + live(ANN, 6), "Ann", id="a bad start is forgiven"),
        pytest.param(live(STRANGER, 2) + live((40, 0), 1), Reason.NO_MATCH, id="one lucky frame"),
        pytest.param(live(ANN, 2) + live(BOB, 1), Reason.NO_MATCH, id="two people, one track"),
        pytest.param(live((5.2, 0), 3), Reason.NO_MATCH, id="the first try has half the rate"),
        pytest.param(live((4, 0), 60) + live((6, 0), 60), Reason.NO_MATCH, id="waiting for luck"),
        pytest.param(fake(ANN, 30), Reason.SPOOF, id="a photo"),
        pytest.param(live(STRANGER, 31) + fake(ANN, 11), Reason.SPOOF, id="stranger, then photo"),
        pytest.param(fake(ANN, 4) + live((4, 0), 2), Reason.SPOOF, id="photo, then stranger"),
        pytest.param(fake(ANN, 30) + live(ANN, 12), Reason.SPOOF, id="a photo's lucky streak"),
        pytest.param([(ANN, Reason.NO_COLOUR)] * 3, Reason.NO_COLOUR, id="night mode"),
        pytest.param([(ANN, Reason.NO_COLOUR)] * 60 + live(ANN, 6), "Ann", id="the lamp comes on"),
        pytest.param(live((math.nan, 12), 3), Reason.NO_MATCH, id="not a number"),
    ],
)
def test_a_visit_has_one_outcome(looks, outcome):
    assert Porch().visit(looks) == [outcome]


def test_a_face_on_the_verge_of_blur_is_no_spoof():
    porch = Porch()
    looks = [(ANN, Reason.BLURRED)] * 2 + live(ANN, 1) + fake(ANN, 3)
    assert set(porch.visit(looks)) == {Reason.BLURRED}
    assert porch.limiter.live_lead_needed(porch.now) == 1


@pytest.mark.parametrize(("face", "is_reported"), [(0, False), (1, True)], ids=["she", "another"])
def test_a_resident_who_turns_when_asked_is_not_reported_as_a_stranger(face, is_reported):
    def depth(*_):
        return Reason.TURN_HEAD, Check.DEPTH

    visit = Visit(["Ann", "Bob"], THRESHOLD, AttemptLimiter(LEVELS), 0, depth)
    looks = [(ANN, 0)] * 3 + [(STRANGER, face)] * 3  # after a long walk up
    for now, (scores, signature) in enumerate(looks, 10):
        visit.add(Look(now, np.array(scores, float), None, np.eye(2)[signature]))
    assert visit.obstacle is Reason.NO_MATCH
    assert (visit.refusal(16, leaving=False) is not None) == is_reported
    assert (visit.refusal(30, leaving=False) is None) == is_reported


def test_all_tries_together_stay_within_the_stranger_rate():
    assert sum(10 ** -threshold_rise(attempt) for attempt in range(1, 100_000)) <= 1


@pytest.mark.parametrize("looks_per_visit", [3, 30, 3000])
def test_ten_minutes_allow_ninety_tries_however_they_are_spent(looks_per_visit, monkeypatch):
    granted, take = [], Tries.take
    monkeypatch.setattr(Tries, "take", lambda *a: take(*a) and not granted.append(a[1]))
    porch = Porch()
    while porch.now < 600:
        porch.visit(live(STRANGER, looks_per_visit))
    assert 10 < sum(time < 600 for time in granted) <= 90


def test_stepping_away_does_not_bring_the_first_try_back_but_ten_minutes_do():
    porch = Porch()
    porch.visit(live(STRANGER, 3))
    assert porch.visit(live(BARELY_ANN, 3)) == [Reason.NO_MATCH]
    assert porch.visit(live(BARELY_ANN, 3), face=1) == ["Ann"]
    porch.now += MEMORY_SECONDS
    assert porch.visit(live(BARELY_ANN, 3)) == ["Ann"]


def test_retrying_now_and_then_does_not_renew_old_tries():
    porch = Porch()
    porch.visit(live((4, 0), 40))
    porch.now += 400
    assert porch.visit(live((6.8, 0), 3)) == [Reason.NO_MATCH]
    porch.now += 300
    assert porch.visit(live((6.8, 0), 3)) == ["Ann"]


def test_a_run_of_refusals_tightens_the_threshold_a_little_and_for_a_while():
    porch = Porch()
    for face in range(100):
        porch.visit(live(STRANGER, 3), face)
    assert porch.visit(live(BARELY_ANN, 3), face=100) == [Reason.NO_MATCH]
    assert porch.visit(live((5.9, 0), 3), face=101) == ["Ann"]
    porch.now += 300
    assert porch.visit(live(BARELY_ANN, 3), face=102) == ["Ann"]


def test_a_photo_makes_the_door_look_longer_but_uses_up_none_of_its_subjects_tries():
    porch = Porch()
    porch.visit(fake(ANN, 600))
    assert porch.visit(live(ANN, 6)) == [Reason.TOO_BRIEF]
    assert porch.visit(live(BARELY_ANN, 9)) == ["Ann"]


@pytest.mark.parametrize(("likeness", "opens"), [(0, True), (0.5, False)])
def test_another_face_in_a_lingerers_place_starts_afresh_but_a_disguise_does_not(likeness, opens):
    visit = Visit(["Ann", "Bob"], THRESHOLD, AttemptLimiter(LEVELS), 0)
    faces = [(STRANGER, (1, 0))] * 1200 + [(BARELY_ANN, (likeness, (1 - likeness**2) ** 0.5))] * 30
    verdicts = []
    for frame, (scores, signature) in enumerate(faces):
        if visit.wants_look(now := frame / 30):
            verdicts.append(visit.add(Look(now, np.array(scores), None, np.array(signature))))
    assert [verdict.person for verdict in verdicts if verdict] == ["Ann"] * opens


def test_a_mismatch_is_blamed_on_a_poor_picture_and_still_takes_a_try():
    limiter, face = AttemptLimiter(LEVELS), np.ones(1)
    visit = Visit(["Ann", "Bob"], THRESHOLD, limiter, 0)
    for _ in range(3):
        visit.add(Look(0, np.array(STRANGER), None, face, Reason.BLURRED))
    assert visit.refusal(0, leaving=True).reason is Reason.BLURRED
    assert limiter.tries_of(face, 0, if_new=0).count == 1


def test_each_stranger_is_reported_and_counted_once_however_the_picture_is_blamed():
    limiter, reasons = AttemptLimiter(LEVELS), []
    visit = Visit(["Ann", "Bob"], THRESHOLD, limiter, 0)
    visit.skip(Reason.TOO_DARK, 0)
    reasons.append(visit.refusal(PATIENCE, leaving=False).reason)
    stays = [(0, Reason.TOO_DARK), (0, Reason.COVERED), (0, None), (1, None)]
    for second in range(20):
        face, flaw = stays[second // 5]
        visit.add(Look(3 + second, np.array(STRANGER), None, np.eye(2)[face], flaw))
        reasons += [no.reason for no in [visit.refusal(3 + second, leaving=False)] if no]
    assert reasons == ["too dark", "too dark", "uncover your face", "no match", "no match"]
    assert limiter.tightening(30) == 0


def test_a_refusal_waits_for_patience_and_is_given_once():
    visit = Visit(["Ann"], THRESHOLD, AttemptLimiter(LEVELS), 0)
    visit.skip(Reason.TOO_FAR, 0)
    assert visit.refusal(PATIENCE / 2, leaving=False) is None
    assert visit.refusal(PATIENCE, leaving=False).reason is Reason.TOO_FAR
    assert visit.refusal(60, leaving=True) is None


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.tuples(st.floats(-5, 30), st.booleans()), max_size=40))
def test_nothing_opens_unless_a_live_look_passes_the_threshold(series):
    looks = [((s, 0), Reason.SPOOF if s >= THRESHOLD or faked else None) for s, faked in series]
    assert "Ann" not in Porch().visit(looks)
