"""One database, and the sweeps that the papers make over it."""

from collections.abc import Mapping, Sequence

import numpy as np

from calibration import console
from calibration.compare.pictures import Pictures
from calibration.compare.splits import Split, random_splits
from calibration.compare.trials import Trials
from calibration.methods.catalogue import Method
from calibration.papers.curves import Curves
from edge.recognition.arrays import Floats

Cell = tuple[Method, Sequence[Split]]
Published = Mapping[str, Sequence[float]]


class Bench:
    def __init__(self, name: str, pictures: Pictures, repeats: int) -> None:
        self.name = name
        self.pictures = pictures
        self.repeats = repeats
        self.trials = Trials(pictures)

    def splits(self, each: int) -> list[Split]:
        return random_splits(self.pictures.people, each, self.repeats)

    def by_training_size(
        self,
        title: str,
        methods: Mapping[str, Method],
        sizes: Sequence[int],
        published: Published | None = None,
    ) -> Curves:
        splits = [self.splits(each) for each in sizes]
        rows = {name: [(method, some) for some in splits] for name, method in methods.items()}
        return self.sweep(title, "Training pictures", sizes, rows, published)

    def sweep(
        self,
        title: str,
        axis: str,
        ticks: Sequence[object],
        rows: Mapping[str, Sequence[Cell]],
        published: Published | None = None,
    ) -> Curves:
        """Each row has a cell for each tick."""
        title = f"{self.name}, {title}"
        with console.progress(title, len(rows) * len(ticks)) as advance:

            def measure(cell: Cell) -> Floats:
                accuracies = self.trials.run(*cell).accuracies
                advance()
                return 100 * accuracies

            measured = {name: np.array(list(map(measure, row))) for name, row in rows.items()}
        return Curves(title, axis, ticks, measured, published or {})
