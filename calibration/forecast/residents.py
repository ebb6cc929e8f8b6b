"""How each resident fares: on their own files left out in turn, and on another day."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calibration.background.build import PHOTO_COUNTS
from edge.arrays import Floats
from edge.enrol.figures import Figure
from edge.faces.quality import Flaws
from edge.match.features import Features
from edge.match.matcher import Matcher
from edge.match.sample import Samples
from edge.match.strangers import HOUSEHOLD_SIZES, Comparison, Templates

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
    figures: list[Figure]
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

    @property
    def flaws(self) -> list[str]:
        usual = np.median([figure.samples.flaws.mean(axis=0) for figure in self.figures], axis=0)
        marked = zip(Flaws._fields, usual >= _MARKED_FLAW, strict=True)
        return [_FLAW_NAMES.get(flaw, flaw) for flaw, is_marked in marked if is_marked]


def held_out_scores(matcher: Matcher, person: int, figures: Sequence[Figure]) -> Floats:
    """(files, people), with the person's own template made afresh without each file."""
    files = [figure.samples for figure in figures]
    faces = matcher.encoder(Samples.join(files))
    file_of = np.repeat(np.arange(len(files)), [len(file.maps) for file in files])
    per_file = (np.arange(len(files))[:, None] == file_of) / np.bincount(file_of)[:, None]
    comparison = Comparison.of(faces, matcher.templates)
    if len(files) > 1:
        without = (per_file.sum(axis=0) - per_file) / (len(files) - 1)
        comparison = _with_templates(comparison, person, faces, faces.mean(without[file_of]))
    return np.asarray(per_file @ matcher.strangers.scores(comparison))


def _with_templates(whole: Comparison, person: int, faces: Features, means: Features) -> Comparison:
    """The same comparison, but each face meets its own row of `means` as this person."""
    own = Comparison.of(faces, Templates.of(means))
    is_person = np.arange(whole.lda.shape[1]) == person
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
