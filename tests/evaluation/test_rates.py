from pathlib import Path

import numpy as np
import pytest

from calibration.evaluation.rates import distinct_pairs, refusal_rate, stranger_rate
from calibration.evaluation.tradeoff import Scores
from calibration.evaluation.trials import Attempt, Trial
from edge.domain.verdict import Reason, Verdict


def trial(residents, visits):
    """`visits` holds each visitor, and as whom the door opened for them."""
    attempts = [
        Attempt(
            Path(str(file)),
            visitor,
            visitor in residents,
            Verdict(Reason.MATCH if opened else Reason.NO_MATCH, 0, opened),
        )
        for file, (visitor, opened) in enumerate(visits)
    ]
    return Trial(dict.fromkeys(residents, ()), 5, attempts)


def refusals(pattern):
    """One row of booleans for each resident."""
    names = [f"r{person}" for person in range(len(pattern))]
    rows = zip(names, pattern, strict=True)
    visits = [(name, None if refused else name) for name, row in rows for refused in row]
    return refusal_rate([trial(names, visits)])


def test_refusals_of_one_person_say_less_than_as_many_of_everyone():
    spread = refusals(np.tri(20, 100, dtype=bool))
    lumped = refusals((np.arange(2000) < spread.errors).reshape(20, 100))
    assert lumped.share == spread.share
    assert lumped.high - lumped.low > 3 * (spread.high - spread.low)


def test_the_interval_covers_the_truth_when_people_differ():
    random = np.random.default_rng(0)
    rates = [refusals(random.random((25, 20)) < random.beta(0.5, 4.5, (25, 1))) for _ in range(200)]
    assert np.mean([rate.low <= 0.1 <= rate.high for rate in rates]) > 0.9


def test_the_same_strangers_coming_again_do_not_tighten_the_bound():
    once = trial(["ann"], [(f"s{stranger}", None) for stranger in range(100)])
    assert stranger_rate([once]).high == pytest.approx(1 - 0.025 ** (1 / 100))
    assert stranger_rate([once] * 30).high == stranger_rate([once]).high


def test_an_admission_never_tightens_the_bound():
    visits = [(f"s{stranger}", None) for stranger in range(50)] * 20
    clean, breached = (trial(["ann", "bob"], visits + more) for more in ([], [("s0", "ann")]))
    assert stranger_rate([breached]).high > stranger_rate([clean]).high


def test_a_pair_counts_once_either_way_round():
    first = trial(["ann"], [("bob", None), ("cy", None)])
    assert distinct_pairs([first, trial(["bob"], [("ann", None), ("cy", None)])]) == 3


def test_an_equal_rate_lets_in_no_more_strangers_than_it_allows():
    scores = Scores(np.array([-np.inf, 997, 998, 998.5]), np.arange(1000.0))
    assert scores.refused_at(1e-3) == 0.75
