"""Portraits drawn in a terminal, which over SSH is the only screen that a door has."""

import io
import shutil
from collections.abc import Sequence

import numpy as np
import typer
from PIL import Image, ImageOps

_SIDE = 36  # pixels: a character is one wide and two high
_MARGIN = 0.18  # of a portrait, on each side: background
_GAP = "  "


def drawn(jpegs: Sequence[bytes]) -> str:
    across = max(1, shutil.get_terminal_size().columns // (_SIDE + len(_GAP)))
    pictures = [_lines(jpeg) for jpeg in jpegs]
    rows = (pictures[start : start + across] for start in range(0, len(pictures), across))
    return "\n\n".join("\n".join(map(_GAP.join, zip(*row, strict=True))) for row in rows)


def _lines(jpeg: bytes) -> list[str]:
    with Image.open(io.BytesIO(jpeg)) as picture:
        pixels = np.asarray(ImageOps.fit(picture, (_SIDE, _SIDE), bleed=_MARGIN)).tolist()
    return [
        "".join(
            typer.style("\N{UPPER HALF BLOCK}", fg=tuple(top), bg=tuple(bottom))
            for top, bottom in zip(upper, lower, strict=True)
        )
        for upper, lower in zip(pixels[::2], pixels[1::2], strict=True)
    ]
