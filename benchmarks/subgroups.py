"""Another day and other poses, and the people for whom the door may work less well."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from calibration.evaluation.draws import Draw, Plan
from calibration.evaluation.rates import is_error
from calibration.evaluation.shots import Corpus
from calibration.evaluation.trials import Attempt, Trial
from calibration.inputs import TrainingInputs
from calibration.photos.album import Album
from calibration.wording import percent

COLUMNS = "Residents refused", "Strangers let in", "Strangers' scores: 99%", "Highest"
GLASSES = ("p04", "p05", "p12", "p14")
"""The people of pointing04 who wear glasses in one series only."""

_MAX_DEGREES = 30
_MOST_CROWDED = 0.05


def pose_of(path: Path) -> tuple[int, int]:
    """A pointing04 photo's series, and the larger of its two angles."""
    series, tilt, pan = map(int, re.findall(r"[+-]?\d+", path.stem))
    return series, max(abs(tilt), abs(pan))


def across_series(plan: Plan, corpus: Corpus) -> list[tuple[Draw, Corpus]]:
    """Enrolled on poses within 15° from one series, and seen within 30° in the other."""

    def only(wanted: Callable[[Path], bool]) -> Album:
        return Album({n: list(filter(wanted, own)) for n, own in corpus.album.files.items()})

    def doors(series: int) -> list[tuple[Draw, Corpus]]:
        near = only(lambda path: pose_of(path)[0] == series and pose_of(path)[1] <= 15)
        other = only(lambda path: pose_of(path)[0] != series and pose_of(path)[1] <= _MAX_DEGREES)
        return [(draw, Corpus(other, corpus.shots)) for draw in plan.draw(near)[series - 1 :: 2]]

    return doors(1) + doors(2)


def most_crowded(corpus: Corpus, inputs: TrainingInputs) -> set[str]:
    encoder = inputs.background.faces.encoder()
    crowding = {
        name: np.mean([encoder(samples).crowding for samples in usable])
        for name, paths in corpus.album.files.items()
        if (usable := [found for path in paths if (found := corpus.shots[path].samples)])
    }
    bar = np.quantile(list(crowding.values()), 1 - _MOST_CROWDED)
    return {name for name, value in crowding.items() if value > bar}


def split_rows(labels: Sequence[str], group: set[str], trials: Sequence[Trial]) -> list[list[str]]:
    """One row for the visitors in `group`, and one for the rest."""
    attempts = [attempt for trial in trials for attempt in trial.attempts]
    return [
        [label, *_cells([one for one in attempts if (one.visitor in group) == inside])]
        for label, inside in zip(labels, (True, False), strict=True)
    ]


def _cells(attempts: Sequence[Attempt]) -> list[str]:
    refused = [is_error(one) for one in attempts if one.is_resident]
    strangers = [one for one in attempts if not one.is_resident]
    scores = [one.verdict.score for one in strangers if one.verdict.score is not None]
    return [
        f"{percent(float(np.mean(refused)))} of {len(refused):,}" if refused else "",
        f"{sum(map(is_error, strangers)):,} of {len(strangers):,}",
        *(f"{score:.1f}" for score in np.quantile(scores, (0.99, 1))),
    ]
