"""What the owner can expect of a bundle, and what would improve it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from calibration.background.build import PHOTO_COUNTS
from calibration.kit import Kit
from calibration.photos.figures import Figure
from calibration.photos.harvest import Harvest
from calibration.report.wording import counted, listed, one_in
from edge.arrays import Floats, unit_length
from edge.bundle.contents import Bundle
from edge.faces.quality import Flaws
from edge.match.features import Features
from edge.match.matcher import Matcher
from edge.match.sample import Samples
from edge.match.strangers import HOUSEHOLD_SIZES, Comparison, Templates
from edge.visit.evidence import SUPPORT
from edge.visit.wariness import handicap

STRANGERS_A_YEAR = 1000

_TOO_NEAR = 1.0  # below the threshold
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

    def refusals(self, bar: float) -> int:
        """Among the files that were left out in turn."""
        rivals = self.on_others[: len(self.held_out)]
        return int((self.held_out < np.maximum(bar, rivals)).sum())

    @property
    def flaws(self) -> list[str]:
        usual = np.median([figure.samples.flaws.mean(axis=0) for figure in self.figures], axis=0)
        marked = zip(Flaws._fields, usual >= _MARKED_FLAW, strict=True)
        return [_FLAW_NAMES.get(flaw, flaw) for flaw, is_marked in marked if is_marked]


@dataclass(frozen=True)
class Forecast:
    residents: list[Resident]
    bar: float
    """What a first try must score."""
    warnings: list[str]
    advice: list[str]


def first_try_bar(threshold: float) -> float:
    return threshold + handicap(1)


def make_forecast(found: Harvest, bundle: Bundle, kit: Kit) -> Forecast:
    people, threshold = bundle.manifest.people, bundle.manifest.threshold
    bar = first_try_bar(threshold)
    residents = []
    for index, (name, figures) in enumerate(found.figures.items()):
        scores = _held_out_scores(bundle.matcher, index, figures)
        own = scores[:, index].copy() if len(figures) > 1 else np.zeros(0)
        scores[:, index] = -np.inf
        nearest = [people[other] for other in scores.argmax(axis=1)]
        refused = _refused_share(kit.background.resident_scores, len(people), len(figures), bar)
        residents.append(Resident(name, figures, own, scores.max(axis=1), nearest, refused))
    advice = [
        _wrong_openings(bundle.manifest.stranger_rate),
        *_refusals(residents, bar),
        *_remedies(residents, with_network=kit.networks.verifier is not None),
    ]
    return Forecast(residents, bar, _warnings(residents, _doubles(found, kit), threshold), advice)


def _held_out_scores(matcher: Matcher, person: int, figures: Sequence[Figure]) -> Floats:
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


def _refused_share(table: Floats, people: int, photos: int, bar: float) -> float | None:
    if not table.size:
        return None
    percentiles = table[_reached(HOUSEHOLD_SIZES, people), _reached(PHOTO_COUNTS, photos)]
    return float(np.interp(bar, percentiles, np.linspace(0, 1, len(percentiles))))


def _reached(steps: Sequence[int], count: int) -> int:
    return int(np.searchsorted(steps, count, side="right")) - 1


def _doubles(found: Harvest, kit: Kit) -> list[tuple[str, str]]:
    names = list(found.figures)
    means = [np.mean([f.signature for f in figures], axis=0) for figures in found.figures.values()]
    signatures = unit_length(np.array(means))
    twins = np.triu(signatures @ signatures.T >= kit.agreement().levels.twin, 1)
    return [(names[first], names[second]) for first, second in np.argwhere(twins)]


def _warnings(
    residents: list[Resident], doubles: list[tuple[str, str]], threshold: float
) -> list[str]:
    """Gravest first. A pair that is explained one way is not warned of in another."""
    one_person = set(map(frozenset, doubles))
    misfiled: dict[Path, tuple[str, str]] = {}
    alike: dict[frozenset[str], float] = {}
    for resident in residents:
        for file in np.flatnonzero(resident.on_others >= threshold - SUPPORT):
            other, score = resident.nearest_other[file], float(resident.on_others[file])
            own = resident.held_out[file] if resident.held_out.size else np.inf
            pair = frozenset((resident.name, other))
            if own < (min(score, threshold - SUPPORT) if pair in one_person else score):
                misfiled[resident.figures[file].path] = resident.name, other
            elif score >= threshold - _TOO_NEAR:
                alike[pair] = max(score, alike.get(pair, score))
    explained = one_person | set(map(frozenset, misfiled.values()))
    return [
        *(
            f"{path} looks more like {other} than like {owner}'s other photos. If it shows "
            f"{other}, move it."
            for path, (owner, other) in misfiled.items()
        ),
        *(
            f"{first} and {second} look like one person. If they are, merge their folders; if "
            "not, the door may take one for the other, or refuse both."
            for first, second in doubles
        ),
        *(
            f"{listed(sorted(pair))} may be too alike to tell apart: a photo of one scores "
            f"{score:.1f} as the other, and the threshold is {threshold:.1f}. The door may open "
            "for one under the other's name."
            for pair, score in sorted(alike.items(), key=lambda entry: -entry[1])
            if pair not in explained
        ),
    ]


def _wrong_openings(rate: float) -> str:
    yearly = rate * STRANGERS_A_YEAR
    often = (
        f"one wrong opening in {1 / yearly:,.0f} years"
        if yearly <= 0.5
        else f"{counted(round(yearly), 'wrong opening')} a year"
    )
    return (
        f"Strangers: at most {one_in(rate)} visits opens the door. If {STRANGERS_A_YEAR:,} "
        f"strangers a year try it, expect at most {often}."
    )


def _refusals(residents: list[Resident], bar: float) -> Iterator[str]:
    by_share = defaultdict(list)
    for resident in residents:
        if resident.refused_another_day is not None:
            by_share[f"{resident.refused_another_day:.0%}"].append(resident.name)
    if by_share:
        shares = "; ".join(f"{share} for {listed(names)}" for share, names in by_share.items())
        yield (
            f"Refusals: on another day and camera, a first try fails about this often: {shares}. "
            "A visit gets several tries."
        )
    if files := sum(len(resident.held_out) for resident in residents):
        refused = sorted((r for r in residents if r.refusals(bar)), key=lambda r: -r.refusals(bar))
        whose = [f"{one.name} {one.refusals(bar)} of {len(one.held_out)}" for one in refused]
        total = sum(one.refusals(bar) for one in refused)
        yield (
            f"Your photos: left out in turn, {total:,} of {files:,} are refused"
            f"{f' ({listed(whose)})' if whose else ''}. Photos from one sitting flatter this."
        )
    elif not by_share:
        yield "Refusals: they cannot be predicted from one photo each with this calibration."


def _remedies(residents: list[Resident], *, with_network: bool) -> Iterator[str]:
    enough = max(PHOTO_COUNTS)
    few = [resident.name for resident in residents if len(resident.figures) < enough]
    remedies = [
        *([] if with_network else ["the face network (leave out --verifier none)"]),
        *([f"{enough} or more photos of {listed(few)}"] if few else []),
        "photos from different days",
        "a clip from the door's own camera",
    ]
    yield f"What would help: {'; '.join(remedies)}."
    by_flaw = defaultdict(list)
    for resident in residents:
        for flaw in resident.flaws:
            by_flaw[flaw].append(resident.name)
    if by_flaw:
        flaws = "; ".join(f"{flaw} for {listed(names, 3)}" for flaw, names in by_flaw.items())
        yield f"Better pictures would too. The faces are mostly {flaws}."
