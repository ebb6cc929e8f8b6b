"""Dong and Chen 2015, Sp-(2D)²LDA. The paper has curves, and no figures to quote."""

from collections.abc import Iterator

from calibration.methods.catalogue import FLOOR, METHODS, Method, pick
from calibration.papers.bench import Bench
from calibration.papers.curves import Curves

_FAMILY = "2DLDA", "(2D)²LDA", "M2DLDA", "M(2D)²LDA", "Sp-(2D)²PCA", "Sp-(2D)²LDA"
_PROPOSED = METHODS["Sp-(2D)²LDA"]
_GRIDS = {
    f"{down}×{across} blocks": _PROPOSED.using(grid=(down, across))
    for down, across in ((1, 1), (2, 1), (2, 2), (4, 2), (4, 4))
}
_ORL_SIZES = range(2, 9)
_YALE_TRAINING = 6
_YALE_VECTORS = range(1, 21)


def on_orl(bench: Bench) -> Iterator[Curves]:
    orthonormal = {"Sp-(2D)²LDA, orthonormal": _PROPOSED.using(orthonormal=True)}
    yield bench.by_training_size("methods", pick(FLOOR, *_FAMILY) | orthonormal, _ORL_SIZES)
    yield bench.by_training_size("grids", _GRIDS, _ORL_SIZES)


def on_yale(bench: Bench) -> Iterator[Curves]:
    splits = bench.splits(_YALE_TRAINING)
    for title, methods in (("methods", pick(*_FAMILY)), ("grids", _GRIDS)):
        rows = {
            name: [(_with_vectors(method, count), splits) for count in _YALE_VECTORS]
            for name, method in methods.items()
        }
        yield bench.sweep(title, "Eigenvectors", _YALE_VECTORS, rows)


def _with_vectors(method: Method, count: int) -> Method:
    return method.using(left=method.model["reduce"].left and count, right=count)
