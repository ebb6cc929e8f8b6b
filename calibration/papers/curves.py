"""The result of one experiment: a table, which is also a plot."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from calibration.compare.table import aligned, spread
from calibration.wording import counted
from edge.recognition.arrays import Floats


@dataclass(frozen=True)
class Curves:
    title: str
    axis: str
    ticks: Sequence[object]
    measured: Mapping[str, Floats]
    """By method: (ticks, splits), in `unit`."""
    published: Mapping[str, Sequence[float]] = field(default_factory=dict)
    unit: str = "Accuracy in %"

    def lines(self, paper: str) -> list[str]:
        rows = [[self.axis, *map(str, self.ticks)]]
        for name, scores in self.measured.items():
            rows.append([name, *(f"{mean:.1f}" for mean in scores.mean(axis=1))])
            if name in self.published:
                figures = self.published[name]
                rows.append(["  published", *(f"{x:g}" for x in figures)])
        cells = [cell for scores in self.measured.values() for cell in scores]
        splits = len(cells[0])
        error = max(spread(cell) or 0 for cell in cells) / splits**0.5
        note = f", standard error at most {error:.1f}" if splits > 1 else ""
        heading = f"{paper}: {self.title}. {self.unit}, {counted(splits, 'split')}{note}"
        return [heading, *aligned(rows), ""]

    def records(self, paper: str) -> Iterator[dict[str, object]]:
        for name, scores in self.measured.items():
            yield {
                "paper": paper,
                "experiment": self.title,
                "method": name,
                "axis": self.axis,
                "ticks": list(self.ticks),
                "unit": self.unit,
                "measured": scores.mean(axis=1).tolist(),
                "spread": [spread(cell) for cell in scores],
                "published": self.published.get(name),
            }
