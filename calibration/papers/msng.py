"""MSNG-NPE against NPE."""

from collections.abc import Iterator

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances

from calibration.methods.catalogue import FLOOR, METHODS, pick
from calibration.methods.npe import NPE, RIDGES, MultiscaleNPE
from calibration.papers.bench import Bench
from calibration.papers.curves import Curves
from calibration.papers.occlusion import with_bars
from calibration.subpattern import Labels

_RIVALS = FLOOR, "NPE", "MSNG-NPE"
# Each graph under the other's treatment, to tell the graph's part from the ridge's.
_CROSSED = {
    "NPE with ridge": METHODS["NPE"].using(
        components=200, dimensions=80, ridges=RIDGES, whiten=True
    ),
    "MSNG-NPE without": METHODS["MSNG-NPE"].using(
        sparsities=(10,), components=80, dimensions=40, ridges=(0,), whiten=False
    ),
}
_SIZES = range(2, 8)
_AR_SIZES = range(5, 11)
_PUBLISHED_ORL = {
    "NPE": [61.54, 70.41, 77.38, 82.37, 85.23, 88.05],
    "MSNG-NPE": [71.01, 77.88, 83.84, 86.01, 85.89, 89.32],
}
_PUBLISHED_AR = {
    "NPE": [17.87, 20.01, 21.18, 21.53, 24.49, 24.26],
    "MSNG-NPE": [63.44, 67.69, 71.06, 75.01, 76.98, 81.98],
}
_FIRST_NEIGHBOURS = 6


def on_orl(bench: Bench) -> Iterator[Curves]:
    yield bench.by_training_size("as it is", pick(*_RIVALS) | _CROSSED, _SIZES, _PUBLISHED_ORL)
    pictures, barred = with_bars(bench.pictures)
    occluded = Bench(bench.name, pictures, bench.repeats)
    yield occluded.by_training_size("with synthetic bars", pick(*_RIVALS) | _CROSSED, _SIZES)
    yield _right_neighbours(occluded, barred)


def on_yale(bench: Bench) -> Iterator[Curves]:
    """The paper's Yale table repeats its ORL table, so there is nothing to quote."""
    yield bench.by_training_size("as it is", pick(*_RIVALS), _SIZES)


def on_ar(bench: Bench) -> Iterator[Curves]:
    splits = {each: bench.splits(each) for each in _AR_SIZES}
    rows = {name: [(METHODS[name], some) for some in splits.values()] for name in _RIVALS}
    rows["NPE"] = [(METHODS["NPE"].using(neighbours=k), some) for k, some in splits.items()]
    yield bench.sweep("as it is", "Training pictures", _AR_SIZES, rows, _PUBLISHED_AR)


def _right_neighbours(bench: Bench, barred: Labels) -> Curves:
    """MSNG's neighbours rank by their weight, and NPE's by their distance."""
    grey, people = bench.pictures.grey, bench.pictures.people
    scores = NPE().fit(grey).principal_.transform(grey)
    distances = euclidean_distances(scores) + np.diag(np.full(len(grey), np.inf))
    weights = MultiscaleNPE().fit(grey).weights_  # without labels, which would give the answer away
    measured = {}
    for name, ranks in (("k-NN", distances), ("MSNG", np.where(weights > 0, -weights, np.inf))):
        first = np.argsort(ranks[barred])[:, :_FIRST_NEIGHBOURS]
        right = (people[first] == people[barred, None]) & np.isfinite(ranks[barred[:, None], first])
        measured[name] = np.array([[right.sum(axis=1).mean()]])
    title = f"{bench.name}, the neighbours of a barred face"
    published = {"k-NN": [0], "MSNG": [4]}
    return Curves(title, "Of the first", [_FIRST_NEIGHBOURS], measured, published, "Right person")
