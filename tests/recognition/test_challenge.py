"""The night prompt's timing, on a clock of its own."""

import math
import random

import pytest

from edge.domain.door.cues import cue_for
from edge.domain.events import Prompt
from edge.domain.verdict import Reason
from edge.recognition.liveness.challenge import LIMITS, Challenge, Misses, Stage

TURN = 0.4


def prompted(challenge, now):
    """Keep still until the prompt. Gives its time."""
    while challenge.stage is Stage.WAITING:
        now += 0.05
        challenge.follow(now, 0, has_depth=False)
    return now


def answers_until_passed(misses, now, person="Ann"):
    challenge, count = Challenge(person, misses, now, random.Random(0)), 0
    while challenge.stage is not Stage.PASSED:
        now = prompted(challenge, now) + 1
        challenge.follow(now, TURN, has_depth=True)
        count += 1
    return count


@pytest.fixture
def misses():
    return Misses()


@pytest.fixture
def challenge(misses):
    return Challenge("Ann", misses, 0, random.Random(0))


def test_the_prompt_comes_at_a_random_moment():
    times = [prompted(Challenge("Ann", Misses(), 0, random.Random(n)), 0) for n in range(50)]
    assert min(times) >= LIMITS.stillness
    assert max(times) - min(times) > 0.8 * LIMITS.spread


@pytest.mark.parametrize("angle", [TURN, None], ids=["moving", "lost"])
def test_a_head_that_is_never_still_gets_no_prompt(challenge, angle):
    for tenths in range(600):
        challenge.follow(tenths / 10, angle, has_depth=True)
        assert challenge.stage is Stage.WAITING


@pytest.mark.parametrize(
    ("delay", "angle", "has_depth", "passes"),
    [(1, TURN, True, True), (3, TURN, True, False), (1, 0.1, True, False), (1, TURN, False, False)],
    ids=["answered", "late", "slight", "flat"],
)
def test_only_a_timely_movement_with_depth_answers(challenge, delay, angle, has_depth, passes):
    challenge.follow(prompted(challenge, 0) + delay, angle, has_depth=has_depth)
    assert (challenge.stage is Stage.PASSED) == passes


def test_a_false_start_costs_an_answer(challenge, misses):
    challenge.follow(LIMITS.stillness + 0.05, TURN, has_depth=True)
    assert answers_until_passed(misses, 5) == 2


def test_turning_back_after_an_answer_is_no_false_start(challenge, misses):
    misses.add("Ann", 0)
    now = prompted(challenge, 0) + 1
    challenge.follow(now, TURN, has_depth=True)
    now += LIMITS.stillness + 0.2
    challenge.follow(now, TURN, has_depth=True)
    challenge.follow(prompted(challenge, now) + 1, TURN, has_depth=True)
    assert challenge.stage is Stage.PASSED


def test_hiding_from_a_prompt_is_a_miss_for_that_face_and_for_a_while(challenge, misses):
    prompted(challenge, 0)
    assert answers_until_passed(misses, 10, "Ben") == 1
    assert answers_until_passed(misses, 10) == 2
    assert answers_until_passed(misses, 10 + LIMITS.memory) == 1


def test_no_number_of_misses_locks_a_resident_out(challenge, misses):
    now = 0
    for _ in range(20):
        now = prompted(challenge, now) + math.ceil(LIMITS.window + 0.5)
        challenge.follow(now, 0, has_depth=False)
    assert answers_until_passed(misses, now) == LIMITS.max_answers


def test_holding_still_has_a_silent_cue_that_lasts_until_the_prompt():
    still, turn = (cue_for(Prompt(reason)) for reason in (Reason.HOLD_STILL, Reason.TURN_HEAD))
    assert (bool(still.buzzer), bool(turn.buzzer)) == (False, True)
    assert len(still.red_led) / 10 >= LIMITS.stillness + LIMITS.spread
