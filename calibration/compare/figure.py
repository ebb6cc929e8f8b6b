"""A blank figure, from a matplotlib that keeps quiet."""

import logging

logging.getLogger("matplotlib").setLevel(logging.ERROR)  # or it announces its font cache

from matplotlib.figure import Figure  # noqa: E402


def new_figure(width: float, height: float) -> Figure:
    return Figure((width, height), layout="constrained")
