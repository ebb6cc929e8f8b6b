"""The tables on teaching in docs/accuracy.md, as Markdown."""

import tempfile
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from benchmarks.tables import print_table
from benchmarks.teaching.material import Material
from benchmarks.teaching.trials import Mask, Method, Tally, run
from calibration.evaluation.draws import HOUSEHOLD
from calibration.inputs import gather_inputs
from calibration.settings import Settings
from calibration.trainer import fit_bundle
from calibration.wording import percent
from edge.domain.teaching import MOST_TAUGHT
from edge.system.settings.faces import Liveness

_REFUSALS = "People", "Visits", "Refused in that condition", "Refused in the others"
_STRANGERS = "Strangers let in", "Their scores: 99%", "Highest"
_LIKENESS = "Their own picture", "A stranger's"
_WEIGHTS = (1, 1.5, 2, 3, 4)
_CACHE = Path(tempfile.gettempdir()) / "facelatch-teaching"


def benchmark(
    data: Path,
    models: Path | None = None,
    cache: Annotated[Path, typer.Option(help="Delete it when the features change.")] = _CACHE,
    draws: int = 60,
    tune: Annotated[bool, typer.Option(help="Compare weights, on the other people.")] = False,
) -> None:
    """DATA holds yaleb, pointing04 and lfw."""
    cache.mkdir(mode=0o700, exist_ok=True)
    cache.chmod(0o700)  # fails if it is another user's, whose pickles must not be loaded
    inputs = gather_inputs(Settings(models, Liveness.OFF), HOUSEHOLD)
    material, model = Material(data, inputs, cache, draws), fit_bundle({}, inputs)
    sets = material.yale_lights(background=tune) | material.lfw(background=tune)
    if tune:
        methods = {f"The untaught template as {w} pictures": Method(weight=w) for w in _WEIGHTS}
    else:
        sets["pointing04, the other series"] = material.other_series()
        methods = {
            "One picture": Method(),
            "One snapshot": Method(from_snapshot=True),
            f"Up to {MOST_TAUGHT} pictures": Method(pictures=MOST_TAUGHT),
        }
    for title, method in methods.items():
        rows = [[name, *_cells(run(each, model, method))] for name, each in sets.items()]
        print_table(title, (*_REFUSALS, *_STRANGERS, *_LIKENESS), rows)


def _cells(tally: Tally) -> list[str]:
    same, let_in = np.hstack(tally.same_condition), np.hstack(tally.strangers_let_in)
    usual, highest = np.quantile(np.hstack(tally.stranger_scores), (0.99, 1), axis=1)
    return [
        str(len(tally.people)),
        f"{same.shape[1]:,}",
        _change(same),
        _change(np.hstack(tally.other_conditions)),
        "{} → {} of {:,}".format(*let_in.sum(axis=1), let_in.shape[1]),
        *("{:.1f} → {:.1f}".format(*scores) for scores in (usual, highest)),
        *(percent(tally.counts[f"{k} doubted"] / tally.counts[k]) for k in ("own", "stranger's")),
    ]


def _change(refused: Mask) -> str:
    return " → ".join(map(percent, refused.mean(axis=1))) if refused.size else ""


if __name__ == "__main__":
    typer.run(benchmark)
