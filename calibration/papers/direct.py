"""Direct LDA and DF-LDA against Fisherfaces. The text gives no protocol and no figures."""

from collections.abc import Iterator

from calibration.methods.catalogue import FLOOR, pick
from calibration.papers.bench import Bench
from calibration.papers.curves import Curves

_METHODS = pick(FLOOR, "Fisherfaces", "Direct LDA", "DF-LDA")
_SHARES = 0.1, 0.2, 0.3, 0.5, 0.75, 1
_TRAINING = 5


def on_faces(bench: Bench) -> Iterator[Curves]:
    damped = {f"{name}, eta 1": _METHODS[name].using(eta=1) for name in ("Direct LDA", "DF-LDA")}
    yield bench.by_training_size("methods", _METHODS | damped, range(2, 9))
    splits = bench.splits(_TRAINING)
    rows = {
        name: [(_METHODS[name].using(share=share), splits) for share in _SHARES]
        for name in ("Direct LDA", "DF-LDA")
    }
    yield bench.sweep(f"{_TRAINING} training pictures", "Share of dimensions kept", _SHARES, rows)
