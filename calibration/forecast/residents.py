"""How each resident fares: on their own files left out in turn, and on another day."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from calibration.background.build import PHOTO_COUNTS
from calibration.forecast.rivals import Rivals
from edge.recognition.arrays import Floats
from edge.recognition.detection.quality import Flaws
from edge.recognition.enrolment.figures import Figure
from edge.recognition.features.features import Features
from edge.recognition.features.sample import Samples
from edge.recognition.scoring.matcher import Matcher
from edge.recognition.scoring.strangers import HOUSEHOLD_SIZES, Comparison, Templates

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
    names, rivals = list(people), Rivals(matcher.templates)
    for group in _in_groups(people, matcher):
        lineups = rivals.line_up([(one.person, one.faces) for one in group])
        for one, lineup in zip(group, lineups, strict=True):
            is_own = lineup.people == one.person
            scores = _held_out_scores(matcher, one, lineup.comparison, is_own)
            others = np.where(is_own, -np.inf, scores)
            yield Resident(
                one.name,
                [figure.path for figure in one.figures],
                _usual_flaws(one.figures),
                scores[:, is_own][:, 0] if len(one.figures) > 1 else np.zeros(0),
                others.max(axis=1),
                [names[other] for other in lineup.people[others.argmax(axis=1)]],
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
        count += len(faces.lda)
    yield group


def _usual_flaws(figures: list[Figure]) -> list[str]:
    usual = np.median([figure.samples.flaws.mean(axis=0) for figure in figures], axis=0)
    marked = zip(Flaws._fields, usual >= _MARKED_FLAW, strict=True)
    return [_FLAW_NAMES.get(flaw, flaw) for flaw, is_marked in marked if is_marked]


def _held_out_scores(
    matcher: Matcher, one: _Encoded, comparison: Comparison, is_own: NDArray[np.bool_]
) -> Floats:
    """(files, people), with the person's own template made afresh without each file."""
    files = len(one.figures)
    file_of = np.repeat(np.arange(files), [len(figure.samples.maps) for figure in one.figures])
    per_file = (np.arange(files)[:, None] == file_of) / np.bincount(file_of)[:, None]
    if files > 1:
        means = one.faces.mean(((per_file.sum(axis=0) - per_file) / (files - 1))[file_of])
        comparison = _with_templates(comparison, is_own, one.faces, means)
    return np.asarray(per_file @ matcher.strangers.scores(comparison))


def _with_templates(
    whole: Comparison, is_person: NDArray[np.bool_], faces: Features, means: Features
) -> Comparison:
    """The same comparison, but each face meets its own row of `means` as this person."""
    own = Comparison.of(faces, Templates.of(means))
    return whole._replace(
        lda=np.where(is_person, own.lda.diagonal()[:, None], whole.lda),
        network=np.where(is_person, own.network.diagonal()[:, None], whole.network),
        sitting=np.where(is_person, own.sitting.diagonal()[:, None], whole.sitting),
        template_flaws=np.where(
            is_person[:, None], own.template_flaws[:, None], whole.template_flaws
        ),
        variety=np.where(is_person[:, None], own.variety[:, None], whole.variety),
    )


def refused_share(table: Floats, people: int, photos: int, bar: float) -> float | None:
    if not table.size:
        return None
    percentiles = table[_reached(HOUSEHOLD_SIZES, people), _reached(PHOTO_COUNTS, photos)]
    return float(np.interp(bar, percentiles, np.linspace(0.01, 1, len(percentiles))))


def _reached(steps: Sequence[int], count: int) -> int:
    return int(np.searchsorted(steps, count, side="right")) - 1
