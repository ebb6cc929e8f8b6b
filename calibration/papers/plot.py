"""A paper's experiments as one picture. Published figures are dashed, or hollow."""

import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from calibration.compare.figure import new_figure
from calibration.destination import check_destination
from calibration.papers.curves import Curves
from edge.system.errors import FacelatchError

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def prepare_folder(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise FacelatchError(f"{folder} is not a folder. Name one for the plots.")
    folder.mkdir(parents=True, exist_ok=True)
    check_destination(folder / "plot.png")


def plot_curves(experiments: Sequence[Curves], path: Path) -> None:
    across = min(len(experiments), 2)
    down = -(-len(experiments) // across)
    figure = new_figure(5.5 * across, 3.4 * down)
    for number, curves in enumerate(experiments, 1):
        axes = figure.add_subplot(down, across, number)
        axes.set_title(textwrap.fill(curves.title, 50), fontsize="medium")
        axes.grid(alpha=0.3)
        (_lines if len(curves.ticks) > 1 else _dots)(axes, curves)
        axes.legend(fontsize="x-small")
    figure.savefig(path, dpi=80)


def _lines(axes: "Axes", curves: Curves) -> None:
    ticks = np.array(curves.ticks)
    for name, scores in curves.measured.items():
        (line,) = axes.plot(ticks, scores.mean(axis=1), ".-", label=name)
        if name in curves.published:
            figures = np.array(curves.published[name])
            axes.plot(ticks, figures, "--", color=line.get_color(), label=f"{name}, published")
    axes.set(xlabel=curves.axis, ylabel=curves.unit, xticks=ticks)


def _dots(axes: "Axes", curves: Curves) -> None:
    means = [scores.mean() for scores in curves.measured.values()]
    axes.plot(means, list(curves.measured), "o", label="Measured")
    if curves.published:
        figures = np.ravel(list(curves.published.values()))
        axes.plot(figures, list(curves.published), "o", fillstyle="none", label="Published")
    axes.set(xlabel=curves.unit, ylim=(len(means), -1))
