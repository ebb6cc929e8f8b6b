"""Qu, Yang and Wei: Haar wavelet + 2DLDA, for ears."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from calibration.compare.splits import Split, split_in_order
from calibration.methods.catalogue import pick
from calibration.papers.bench import Bench
from calibration.papers.curves import Curves

_PUBLISHED_BEST = {"2DLDA": [96.67], "Haar 1 + 2DLDA": [96.67], "Haar 2 + 2DLDA": [98.33]}
_VECTORS = range(1, 17)
_TRAINING = 2


def on_ustb(bench: Bench) -> Iterator[Curves]:
    """In name order, each person's pictures are the frontal, the turned and the relit one."""
    people = bench.pictures.people
    curves = _by_vectors(bench, [split_in_order(people, _TRAINING, np.arange(len(people)))])
    yield curves
    best = {name: scores.max(axis=0, keepdims=True) for name, scores in curves.measured.items()}
    title = f"{bench.name}, at the best count on the test set, as the paper reports it"
    yield replace(curves, title=title, ticks=["best"], measured=best, published=_PUBLISHED_BEST)


def on_faces(bench: Bench) -> Iterator[Curves]:
    yield _by_vectors(bench, bench.splits(_TRAINING))


def _by_vectors(bench: Bench, splits: Sequence[Split]) -> Curves:
    rows = {
        name: [(method.using(right=count), splits) for count in _VECTORS]
        for name, method in pick(*_PUBLISHED_BEST).items()
    }
    return bench.sweep(f"{_TRAINING} training pictures", "Eigenvectors", _VECTORS, rows)
