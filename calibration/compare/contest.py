"""Every method on the same splits."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calibration import console
from calibration.compare.pictures import Pictures
from calibration.compare.splits import random_splits
from calibration.compare.trials import Outcome, Trials
from calibration.methods.base import TooLittleDataError
from calibration.methods.catalogue import FLOOR, METHODS, Method, pick
from calibration.subpattern import Labels
from edge.system.errors import FacelatchError

_MOST_TRAINING = 5


@dataclass(frozen=True)
class Contest:
    pictures: Pictures
    each: int
    """Training pictures per person."""
    repeats: int
    outcomes: dict[str, Outcome]


def methods_named(parts: Sequence[str]) -> dict[str, Method]:
    """All of them, without `parts`. The floor is always among them."""
    wanted = {FLOOR} if parts else set(METHODS)
    for part in parts:
        if not (named := {name for name in METHODS if _plain(part) in _plain(name)}):
            raise FacelatchError(f"no method is called {part!r}. There are: {', '.join(METHODS)}.")
        wanted |= named
    return pick(*(name for name in METHODS if name in wanted))


def hold(
    pictures: Pictures, methods: dict[str, Method], each: int | None, repeats: int, seed: int
) -> Contest:
    each = each or _training_size(pictures.counts)
    pictures = pictures.with_at_least(each + 1)
    trials, splits = Trials(pictures), random_splits(pictures.people, each, repeats, seed)
    outcomes, excuses = {}, []
    with console.progress("Comparing", len(methods)) as advance:
        for name, method in methods.items():
            try:
                outcomes[name] = trials.run(method, splits)
            except TooLittleDataError as error:
                excuses.append(f"Left out {name}: {error}")
            advance()
    if each == 1:
        excuses.append("With one training picture each, the 2D LDA methods are the same as PCA.")
    for excuse in excuses:
        console.say(excuse)
    return Contest(pictures, each, repeats, outcomes)


def _training_size(counts: Labels) -> int:
    """Half of the usual count, but two if half of the people can spare them: LDA needs two."""
    usual = int(np.sort(counts)[min(len(counts) // 2, len(counts) - 2)])
    return min(max(usual // 2, 2), usual - 1, _MOST_TRAINING)


def _plain(name: str) -> str:
    """Few keyboards have a ²."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).lower()))
