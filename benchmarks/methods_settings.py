"""Chooses what the papers leave open, on Caltech and LFW: each setting varied about its default."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from sklearn.base import clone

from benchmarks.methods_sets import development_sets
from calibration.compare.pictures import load_detector
from calibration.compare.splits import random_splits
from calibration.compare.trials import Trials
from calibration.methods.catalogue import METHODS, OURS, Method
from calibration.methods.npe import RIDGES
from calibration.papers.occlusion import with_bars

_EMBEDDING: dict[str, Sequence[object]] = {
    "reduce__dimensions": (20, 40, 80, 120),
    "reduce__whiten": (False, True),
}
# For each method: training pictures per person, and the candidates for each setting.
CANDIDATES: dict[str, tuple[tuple[int, ...], dict[str, Sequence[object]]]] = {
    "NPE": (
        (2, 5),
        {**_EMBEDDING, "reduce__components": (40, 80, 200), "reduce__ridges": ((0,), RIDGES)},
    ),
    "MSNG-NPE": ((2, 5), _EMBEDDING),
    "Gabor + IPGNMF": (
        (1,),
        {
            "envelope": (0.4, 0.56, 0.8, 1.1),
            "positions": (4, 6, 8, 12),
            "power": (0.06, 0.12, 0.25, 0.5, 1),
            "local": (False, True),
            "reduce__rank": (20, 30, 40),
            "reduce__rounds": (10, 20, 40),
            "classify__width": (0.5, 1, 2, 4),
            "classify__ridge": (0.001, 0.01, 0.1),
        },
    ),
    "Gabor + 2DPCA": ((1,), {"reduce__right": (8, 16, 24, 32)}),
    "Direct LDA": ((2, 5), {"reduce__share": (0.5, 0.75, 1)}),
    "DF-LDA": ((2, 5), {"reduce__share": (0.5, 0.75, 0.9), "reduce__power": (4, 8, 12, 16)}),
    OURS: (
        (2, 5),
        {
            "reach": (0.03, 0.05, 0.08),
            "reduce__left": (10, 16),
            "reduce__right": (16, 32),
            "classify__alpha": (0.3, 1, 3),
        },
    ),
}


def choose(
    data: Path,
    models: Path | None = None,
    repeats: int = 4,
    method: Annotated[list[str] | None, typer.Option(help="Only this one.")] = None,
) -> None:
    """Mean accuracy in %, over both sets, and for NPE barred Caltech too. * marks the default."""
    sets = development_sets(data, load_detector(models))
    plain = [Trials(pictures) for pictures in sets.values()]
    barred = Trials(with_bars(sets["caltech"])[0])
    for name in method or CANDIDATES:
        sizes, settings = CANDIDATES[name]
        default, trials = METHODS[name], [*plain, barred] if "NPE" in name else plain
        usual = _accuracy(default, trials, sizes, repeats)
        for setting, values in settings.items():
            cells = [
                f"{value}* {usual:.1f}"
                if repr(varied := _with(default, setting, value)) == repr(default)
                else f"{value} {_accuracy(varied, trials, sizes, repeats):.1f}"
                for value in values
            ]
            print(f"{name}, {setting}: {' | '.join(cells)}", flush=True)


def _with(method: Method, setting: str, value: object) -> Method:
    part = "model" if "__" in setting else "front_end"
    return replace(method, **{part: clone(getattr(method, part)).set_params(**{setting: value})})


def _accuracy(method: Method, trials: list[Trials], sizes: Sequence[int], repeats: int) -> float:
    scores = [
        one.run(method, random_splits(one.pictures.people, each, repeats)).accuracies
        for one in trials
        for each in sizes
    ]
    return 100 * float(np.mean(scores))


if __name__ == "__main__":
    typer.run(choose)
