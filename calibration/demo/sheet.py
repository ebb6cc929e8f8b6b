"""The annotated picture of the demo's visits."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from edge.recognition.arrays import Pixels
from edge.system.private import write_private

_COLUMNS = 3
_CAPTION = 84
_GAP = 12
_OPEN, _LOCKED = "#4cd07d", "#ff7b6b"


class Panel(NamedTuple):
    frame: Pixels
    box: Sequence[int] | None
    visitor: str
    outcome: str
    opened: bool


def write_sheet(path: Path, panels: Sequence[Panel], footer: str) -> None:
    width, height = 360, 300 + _CAPTION
    rows = -(-len(panels) // _COLUMNS)
    size = _COLUMNS * (width + _GAP) + _GAP, rows * (height + _GAP) + 48
    sheet = Image.new("RGB", size, "#15171a")
    pen = ImageDraw.Draw(sheet)
    for index, panel in enumerate(panels):
        row, column = divmod(index, _COLUMNS)
        x, y = _GAP + column * (width + _GAP), _GAP + row * (height + _GAP)
        colour = _OPEN if panel.opened else _LOCKED
        sheet.paste(_marked(panel, colour, width), (x, y))
        pen.text((x, y + 308), panel.visitor, "white", ImageFont.load_default(22))
        pen.text((x, y + 338), panel.outcome, colour, ImageFont.load_default(18))
    pen.text((_GAP, size[1] - 34), footer, "#aab0b8", ImageFont.load_default(16))
    with write_private(path) as file:
        sheet.save(file, "PNG")


def _marked(panel: Panel, colour: str, width: int) -> Image.Image:
    picture = Image.fromarray(panel.frame[..., ::-1])
    if not panel.box:
        return picture.resize((width, 300))
    left, top, across, down = panel.box
    pen = ImageDraw.Draw(picture)
    pen.rectangle((left, top, left + across, top + down), outline=colour, width=3)
    start = min(max(left + (across - width) // 2, 0), picture.width - width)
    return picture.crop((start, 82, start + width, 382))
