"""Gabor + projected-gradient NMF + RBF network, from one photo per person."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from calibration.methods.catalogue import FLOOR, IPGNMF_ON_COPIES, METHODS, pick
from calibration.methods.gabor_map import GaborMap
from calibration.papers.bench import Bench
from calibration.papers.curves import Curves

# ORL, Yale and FERET
_PUBLISHED = {
    "Gabor": (57.2, 52.0, 55.6),
    "Gabor + PCA": (64.4, 64.0, 62.3),
    "Gabor + ICA": (73.3, 72.7, 65.3),
    "Gabor + 2DPCA": (79.7, 82.0, 67.6),
    "Gabor + NMF": (72.1, 78.5, 74.7),
    "Gabor + PGNMF": (70.4, 81.6, 78.7),
    "Gabor + IPGNMF": (82.4, 83.3, 84.3),
}
_FACTORISATIONS = "Gabor + NMF", "Gabor + PGNMF", "Gabor + IPGNMF"
_BANK_SIZES = 2, 4, 6, 8
_BANK_PEOPLE = 50
_TIMED_SPLITS = 5


def on_orl(bench: Bench) -> Iterator[Curves]:
    """The filter banks were compared on FERET; ORL stands in for it."""
    yield _one_photo(bench, 0)
    yield bench.by_training_size("PCA", pick("Gabor + PCA"), range(1, 9))
    yield _filter_banks(bench)
    yield _times(bench)


def on_yale(bench: Bench) -> Iterator[Curves]:
    yield _one_photo(bench, 1)


def on_feret(bench: Bench) -> Iterator[Curves]:
    yield _one_photo(bench, 2)
    yield _filter_banks(bench)


def _one_photo(bench: Bench, column: int) -> Curves:
    methods = pick(FLOOR, *_PUBLISHED) | {"Gabor + IPGNMF on copies": IPGNMF_ON_COPIES}
    published = {name: [figures[column]] for name, figures in _PUBLISHED.items()}
    return bench.by_training_size("one photo", methods, [1], published)


def _filter_banks(bench: Bench) -> Curves:
    pictures = bench.pictures.only(np.arange(len(bench.pictures.names)) < _BANK_PEOPLE)
    few = Bench(bench.name, pictures, bench.repeats)
    method, splits = METHODS["Gabor + IPGNMF"], few.splits(1)
    rows = {
        f"{frequencies} frequencies": [
            (replace(method, front_end=GaborMap(frequencies, orientations)), splits)
            for orientations in _BANK_SIZES
        ]
        for frequencies in _BANK_SIZES
    }
    return few.sweep("filter banks", "Orientations", _BANK_SIZES, rows)


def _times(bench: Bench) -> Curves:
    splits = bench.splits(1)[:_TIMED_SPLITS]
    outcomes = {name: bench.trials.run(METHODS[name], splits) for name in _FACTORISATIONS}
    times = {name: 1000 * outcome.fit_seconds[None] for name, outcome in outcomes.items()}
    return Curves(f"{bench.name}, speed", "Training pictures", [1], times, unit="Fit in ms")
