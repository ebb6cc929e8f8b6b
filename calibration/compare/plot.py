"""A contest as a picture: accuracy beside the time that it costs."""

from pathlib import Path

from calibration.compare.contest import Contest
from calibration.compare.figure import new_figure
from calibration.compare.table import caption, spread
from calibration.destination import check_destination
from calibration.methods.catalogue import FLOOR
from edge.system.errors import FacelatchError

_SUFFIXES = ".png", ".svg", ".pdf"


def check_plot_destination(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise FacelatchError(f"cannot draw into {path}. End its name in {', '.join(_SUFFIXES)}.")
    check_destination(path)


def plot_outcomes(contest: Contest, path: Path) -> None:
    names, outcomes = list(contest.outcomes), contest.outcomes.values()
    figure = new_figure(9, 1.3 + 0.24 * len(names))
    figure.suptitle(caption(contest), fontsize="medium")
    right, slow = figure.subplots(1, 2, sharey=True, width_ratios=(3, 2))
    accuracies = [100 * one.accuracies.mean() for one in outcomes]
    spreads = [100 * (spread(one.accuracies) or 0) for one in outcomes]
    right.errorbar(accuracies, names, xerr=spreads, fmt="o")
    right.axvline(accuracies[names.index(FLOOR)], color="grey", linestyle="--")
    right.set(xlabel="Accuracy in %, and its spread between splits", ylim=(len(names), -1))
    slow.plot([1000 * one.fit_seconds.mean() for one in outcomes], names, "s", label="Fit")
    slow.plot([1000 * one.query_seconds.mean() for one in outcomes], names, "D", label="Query")
    slow.set(xlabel="Time in ms", xscale="log")
    slow.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)
    for axes in (right, slow):
        axes.grid(alpha=0.3)
    figure.savefig(path)
