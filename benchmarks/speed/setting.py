"""What every part of the benchmark is given, and what it gives back."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple


@dataclass(frozen=True)
class Setting:
    data: Path
    models: Path
    rival_python: Path | None
    """An interpreter that has face_recognition. Without one, its rows are left out."""
    scratch: Path


class Row(NamedTuple):
    measure: str
    result: str
    target: str = ""
    met: bool | None = None
