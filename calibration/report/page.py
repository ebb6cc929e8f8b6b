"""Writing a report: one private HTML file that loads nothing."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup

from edge.recognition.enrolment.thumbnail import SIDE
from edge.system.private import write_private
from edge.system.text import printable

_MAX_FACES = 2000
_MAX_FACES_EACH = 12
_MAX_ROWS = 500


class Portrait(NamedTuple):
    path: Path
    jpeg: bytes
    caption: str
    flagged: bool


class Person(NamedTuple):
    name: str
    facts: list[str]
    portraits: list[Portrait]
    """Those that matter most come first, since the rest may not be shown."""


def write_page(path: Path, template: str, people: Sequence[Person], **content: Any) -> None:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("calibration.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: value if isinstance(value, Markup) else printable(str(value)),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    environment.globals.update(side=SIDE, max_rows=_MAX_ROWS)
    page = environment.get_template(template).render(
        people=people[:_MAX_FACES],
        people_not_shown=len(people[_MAX_FACES:]),
        faces_each=min(max(_MAX_FACES // len(people), 1), _MAX_FACES_EACH),
        **content,
    )
    with write_private(path) as file:
        file.write(page.encode())
