"""How each resident fares: on their own files left out in turn, and on another day."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from calibration.background.statistics import HOUSEHOLD_SIZES, PHOTO_COUNTS
from edge.recognition.arrays import Floats
from edge.recognition.detection.quality import Flaws
from edge.recognition.enrolment.figures import Figure
from edge.recognition.features.encoder import Features
from edge.recognition.features.sample import Samples
from edge.recognition.scoring.matcher import Matcher
from edge.recognition.scoring.normalisation import Comparison
from edge.recognition.scoring.templates import Templates

_FACES_AT_ONCE = 256
_MARKED_FLAW = 0.5
_FLAW_NAMES = {
    "grey": "without colour",
    "blur": "blurred",
    "small": "small",
    "dark": "dark",
    "shadow": "in hard shadow",
    "turn": "turned aside",
    "doubt": "partly covered",
}


@dataclass(frozen=True)
class Resident:
    name: str
    files: list[Path]
    flaws: list[str]
    """Those that most of the files have."""
    held_out: Floats
    """Each file's score on a template made of the others. Empty with only one file."""
    on_others: Floats
    """Each file's best score on another resident's template. -inf in a household of one."""
    nearest_other: list[str]
    refused_another_day: float | None
    """None where the calibration cannot say."""

    def refused_files(self, bar: float) -> list[int]:
        """Among the files that were left out in turn."""
        rivals = self.on_others[: len(self.held_out)]
        return [int(file) for file in np.flatnonzero(self.held_out < np.maximum(bar, rivals))]

    def refusals(self, bar: float) -> int:
        return len(self.refused_files(bar))


class _Encoded(NamedTuple):
    person: int
    name: str
    figures: list[Figure]
    faces: Features


def assess_residents(
    people: Mapping[str, list[Figure]], matcher: Matcher, usual_scores: Floats, bar: float
) -> Iterator[Resident]:
    names = list(people)
    for group in _in_groups(people, matcher):
        # Many people at once, since one pass over the templates then serves them all.
        faces = Features(*map(np.concatenate, zip(*(one.faces for one in group), strict=True)))
        comparison = Comparison.of(faces, matcher.templates)
        scores, ends = (
            matcher.scores_of(comparison),
            np.cumsum([len(o.faces.blocks) for o in group]),
        )
        for one, end in zip(group, ends, strict=True):
            rows = slice(end - len(one.faces.blocks), end)
            own = comparison._replace(faces=one.faces).pairs((rows, [one.person]))
            others = _per_file(one) @ scores[rows]
            others[:, one.person] = -np.inf
            yield Resident(
                one.name,
                [figure.path for figure in one.figures],
                _usual_flaws(one.figures),
                _held_out_scores(matcher, one, own),
                others.max(axis=1),
                [names[other] for other in others.argmax(axis=1)],
                refused_share(usual_scores, len(names), len(one.figures), bar),
            )


def _in_groups(people: Mapping[str, list[Figure]], matcher: Matcher) -> Iterator[list[_Encoded]]:
    group: list[_Encoded] = []
    count = 0
    for person, (name, figures) in enumerate(people.items()):
        if count >= _FACES_AT_ONCE:
            yield group
            group, count = [], 0
        faces = matcher.encoder(Samples.join([figure.samples for figure in figures]))
        group.append(_Encoded(person, name, figures, faces))
        count += len(faces.blocks)
    yield group


def _usual_flaws(figures: list[Figure]) -> list[str]:
    usual = np.median([figure.samples.flaws.mean(axis=0) for figure in figures], axis=0)
    marked = zip(Flaws._fields, usual >= _MARKED_FLAW, strict=True)
    return [_FLAW_NAMES.get(flaw, flaw) for flaw, is_marked in marked if is_marked]


def _per_file(one: _Encoded) -> Floats:
    """(files, faces): the weights that average each file's faces."""
    counts = [len(figure.samples.maps) for figure in one.figures]
    return np.repeat(np.diag(np.reciprocal(counts, dtype=np.float32)), counts, axis=1)


def _held_out_scores(matcher: Matcher, one: _Encoded, whole: Comparison) -> Floats:
    """Each file's score on the person's template, made afresh without that file."""
    per_file = _per_file(one)
    if len(per_file) == 1:
        return np.zeros(0)
    templates = Templates.of(one.faces, (per_file.sum(axis=0) - per_file) / (len(per_file) - 1))
    own = per_file.argmax(axis=0)[:, None]
    cosines = np.take_along_axis(templates.cosines(one.faces), own, axis=1)
    comparison = whole._replace(templates=templates, listed=own, cosines=cosines)
    return np.asarray(per_file @ matcher.impostors.scores(comparison)[:, 0])


def refused_share(table: Floats, people: int, photos: int, bar: float) -> float | None:
    if not table.size:
        return None
    percentiles = table[_reached(HOUSEHOLD_SIZES, people), _reached(PHOTO_COUNTS, photos)]
    return float(np.interp(bar, percentiles, np.linspace(0.01, 1, len(percentiles))))


def _reached(steps: Sequence[int], count: int) -> int:
    return int(np.searchsorted(steps, count, side="right")) - 1
