"""The two charts of a report, as SVG. No name or path is ever drawn in them."""

import io
import logging

import numpy as np
from markupsafe import Markup

from calibration.evaluation.tradeoff import Scores
from edge.recognition.arrays import Floats

# Set before the import, which otherwise announces its font cache.
logging.getLogger("matplotlib").setLevel(logging.ERROR)

import matplotlib  # noqa: E402
from matplotlib.axes import Axes  # noqa: E402
from matplotlib.figure import Figure  # noqa: E402
from matplotlib.ticker import FuncFormatter, NullFormatter, PercentFormatter  # noqa: E402

_COLOURS = "#0072b2", "#d55e00", "#8a5fa8"  # distinct to colour-blind eyes too
_BINS = 50


def distributions(groups: dict[str, Floats], bar: float) -> Markup:
    finite = {label: scores[np.isfinite(scores)] for label, scores in groups.items()}
    everything = np.concatenate([*finite.values(), [bar - 1, bar + 1]])
    edges = np.linspace(everything.min(), everything.max(), _BINS + 1)
    axes = _axes("Score", "Share of the group")
    for colour, (label, scores) in zip(_COLOURS, finite.items(), strict=False):
        if scores.size:
            shares = np.histogram(scores, edges)[0] / scores.size
            named = f"{label} ({scores.size:,})"
            axes.stairs(shares, edges, fill=True, color=colour, alpha=0.6, label=named)
    axes.axvline(bar, color="black", linestyle="--", label=f"Threshold for a first try ({bar:.1f})")
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return _svg(axes, "distributions")


def tradeoff(scores: Scores, bar: float, strangers: str) -> Markup | None:
    """None unless both sides have scores."""
    if not all(np.isfinite(side).any() for side in scores):
        return None
    everything = np.concatenate([*scores, [bar]])
    everything = everything[np.isfinite(everything)]
    bars = np.linspace(everything.min(), everything.max(), 600)
    floor = 0.4 / len(scores.strangers)  # where "none" sits on the log scale
    axes = _axes(f"{strangers} let in", "Residents refused")
    shown = (scores.admitted(bars) > 0) | (bars <= max(bar, float(scores.strangers.max())) + 0.1)
    admitted = np.maximum(scores.admitted(bars[shown]), floor)
    axes.plot(admitted, scores.refused(bars[shown]), label="As the threshold moves")
    here = np.array([bar])
    point = np.maximum(scores.admitted(here), floor), scores.refused(here)
    axes.plot(*point, "o", color="black", clip_on=False, label="At the door's threshold")
    axes.set_xscale("log")
    decades = [10.0**-power for power in range(10) if 10.0**-power > 4 * floor]
    axes.set_xticks([floor, *decades])
    axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: _odds(x) if x > floor else "none"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.tick_params(axis="x", which="minor", length=0)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    top = max(0.05, 1.1 * float(scores.refused(bars[shown]).max()))
    axes.set(xlim=(floor / 1.5, 1), ylim=(-top / 50, min(top, 1.02)))
    axes.grid(alpha=0.3)
    return _svg(axes, "tradeoff")


def _odds(share: float) -> str:
    return "all" if share >= 1 else f"1/{1 / share:,.0f}"


def _axes(across: str, up: str) -> Axes:
    axes = Figure((5.4, 3.9), layout="constrained").add_subplot(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _svg(axes: Axes, name: str) -> Markup:
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), frameon=False, fontsize="small")
    figure, drawing = axes.get_figure(root=True), io.StringIO()
    assert figure is not None
    # The salt keeps the ids of two charts on one page apart, and the same from run to run.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": name}):
        nothing = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(drawing, format="svg", metadata=nothing)
    text = drawing.getvalue()
    return Markup(text[text.index("<svg") :])
