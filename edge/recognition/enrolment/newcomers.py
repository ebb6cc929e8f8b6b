"""Adding people at the door, with a bundle's own networks."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from edge.recognition.enrolment.agreement import Agreement
from edge.recognition.enrolment.choice import UNLIKE, choose_faces
from edge.recognition.enrolment.figures import FigureFinder, Scene
from edge.recognition.enrolment.portraits import measure
from edge.recognition.features.sample import Samples
from edge.recognition.scoring.levels import Levels
from edge.recognition.visit.evidence import SUPPORT
from edge.recognition.visit.judge import Judge
from edge.system.errors import UnreadableError

_PHONE_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF")


def is_photo(path: Path) -> bool:
    try:
        Image.open(path, formats=_PHONE_FORMATS).close()
    except Exception:  # noqa: BLE001 - decoders raise many kinds on damaged input
        return False
    return True


def choose_portraits(
    judge: Judge, files: Iterable[tuple[str, Path]]
) -> tuple[list[list[bytes]], dict[str, str]]:
    """One person's portraits, file by file, and what was wrong with the other files."""
    agreement = Agreement(judge.matcher.encoder)
    find = FigureFinder(judge.detector, judge.sample, agreement, portraits=True)
    scenes: list[Scene] = []
    labels, problems = {}, {}
    for label, path in files:
        labels[path] = label
        try:
            scenes.append(find(path))
        except UnreadableError as error:
            problems[label] = str(error)
    choice = choose_faces(scenes, agreement.levels)
    # Nobody reads a trainer's report here, so a photo that is in doubt is not kept.
    doubts = choice.left_out | {path: note for path, note in choice.notes.items() if note == UNLIKE}
    problems |= {labels[path]: problem for path, problem in doubts.items()}
    kept = [figure for figure in choice.figures if figure.path not in doubts]
    return [figure.spread(figure.portraits) for figure in kept], problems


def measure_portraits(judge: Judge, files: Iterable[Sequence[bytes]]) -> list[Samples]:
    measured = ([measure(jpeg, judge.sample) for jpeg in file] for file in files)
    return [Samples.join(usable) for file in measured if (usable := list(filter(None, file)))]


def lookalikes(judge: Judge, files: Sequence[Samples]) -> list[str]:
    """Every resident whom these faces could be, the likeliest first."""
    if not (judge.manifest.people and files):
        return []
    matcher = judge.matcher
    features = matcher.encoder(Samples.join(files))
    scores = np.quantile(matcher.scores(features), 0.75, axis=0)
    # The cosine of their mean to each template.
    likeness = matcher.templates.cosines(features).mean(axis=0)
    likeness /= np.linalg.norm(features.signatures.mean(axis=0))
    alike = scores >= judge.manifest.threshold - SUPPORT
    alike |= likeness >= Levels.of(matcher.encoder).twin
    return [judge.manifest.people[row] for row in np.argsort(-scores) if alike[row]]
