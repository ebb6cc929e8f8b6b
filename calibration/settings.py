"""What the owner can choose about a bundle. Free of numpy, so that help is quick."""

import re
from dataclasses import dataclass
from pathlib import Path

from edge.recognition.features.kinds import FrontEnd
from edge.system.errors import FacelatchError
from edge.system.settings.faces import Liveness

LOOSEST_RATE = 1e-1
STRICTEST_RATE = 1e-9


@dataclass(frozen=True)
class Settings:
    models: Path | None = None
    liveness: Liveness = Liveness.BOTH
    stranger_rate: float = 1e-4
    strangers: Path | None = None
    verifier: str | None = None
    """By default "intel", or "dlib" where `models` holds only that."""
    preprocessing: str | None = None
    front_end: FrontEnd | None = None
    grid: str | None = None


def parse_rate(text: str) -> float:
    """0.0001, 1e-4, 0.01%, 1/10000 or "1 in 10,000"."""
    bare = re.sub(r"[\s_]", "", text.lower())
    odds = re.fullmatch(r"1(?:/|:|in)(\d{1,12}|\d{1,3}(?:,\d{3}){1,3})", bare)
    try:
        if odds:
            rate = 1 / int(odds[1].replace(",", ""))
        else:
            rate = float(bare.removesuffix("%")) / (100 if bare.endswith("%") else 1)
    except (ValueError, ZeroDivisionError):
        rate = 0
    if not STRICTEST_RATE <= rate <= LOOSEST_RATE:
        raise FacelatchError(
            f"--stranger-rate {text} is not a chance between 1/{1 / LOOSEST_RATE:.0f} and "
            f"{STRICTEST_RATE:g}. Write it like 1/10000, 0.0001 or 0.01%."
        )
    return rate
