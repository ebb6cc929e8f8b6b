"""`python -m benchmarks.liveness DATA`: every figure of docs/security.md."""

from enum import StrEnum
from pathlib import Path

import cv2
import typer

from benchmarks.liveness import attacks, live, night, texture
from benchmarks.liveness.material import Material


class Part(StrEnum):
    ATTACKS = "attacks"
    CAREFUL = "careful"
    SWAPS = "swaps"
    HEADS = "heads"
    CLIPS = "clips"
    TEXTURE = "texture"
    NIGHT = "night"
    ANSWERS = "answers"


_MEASURES = {
    Part.ATTACKS: attacks.prints_and_screens,
    Part.CAREFUL: attacks.careful_prints_and_screens,
    Part.SWAPS: attacks.swaps,
    Part.HEADS: live.synthetic_heads,
    Part.CLIPS: live.real_clips,
    Part.TEXTURE: texture.casts_and_advice,
    Part.NIGHT: night.loops,
    Part.ANSWERS: night.answers,
}


def measure(
    data: Path,
    models: Path | None = None,
    only: Part | None = None,
    tuning: bool = False,
    limit: int = attacks.PRINTS,
) -> None:
    """DATA holds caltech/, pointing04/ and clips/. --tuning takes the half that set the limits.
    --limit shortens the run to so many prints, screens and swaps."""
    cv2.setNumThreads(1)
    material = Material(data, models, tuning, limit)
    for part in [only] if only else Part:
        _MEASURES[part](material)


if __name__ == "__main__":
    typer.run(measure)
