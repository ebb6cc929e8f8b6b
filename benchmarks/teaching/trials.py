"""Teaching the residents of each drawn household, and visiting it before and after."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.teaching.material import Scenario, Visit, joined
from calibration.evaluation.draws import Draw
from edge.recognition.arrays import Floats
from edge.recognition.bundle.contents import Bundle
from edge.recognition.enrolment.teaching import UNTAUGHT_WEIGHT, doubts_about, taught_template
from edge.recognition.features.encoder import Features
from edge.recognition.features.occlusion import MOUTH
from edge.recognition.scoring.matcher import Matcher
from edge.recognition.scoring.normalisation import threshold
from edge.recognition.scoring.templates import Templates
from edge.recognition.visit.attempts import threshold_rise

Mask = NDArray[np.bool_]


class Method(NamedTuple):
    weight: float = UNTAUGHT_WEIGHT
    pictures: int = 1
    """After the first, they are any others in its condition."""
    from_snapshot: bool = False


@dataclass
class Tally:
    """Each list holds a pair of arrays for each household: before teaching, and after."""

    same_condition: list[Mask] = field(default_factory=list)
    other_conditions: list[Mask] = field(default_factory=list)
    """Whether each visit of a taught resident was refused."""
    stranger_scores: list[Floats] = field(default_factory=list)
    strangers_let_in: list[Mask] = field(default_factory=list)
    people: set[str] = field(default_factory=set)
    counts: Counter[str] = field(default_factory=Counter)


def run(scenarios: Sequence[Scenario], model: Bundle, method: Method) -> Tally:
    tally = Tally()
    for scenario in scenarios:
        trial = _Trial(scenario, model, method, tally)
        for seed, draw in enumerate(scenario.draws):
            trial.visit(draw, np.random.default_rng(seed))
    return tally


class _Trial:
    """A visit is one photo on a first try. Those that the door would not judge are left out."""

    def __init__(self, scenario: Scenario, model: Bundle, method: Method, tally: Tally) -> None:
        self._scenario, self._model, self._method, self._tally = scenario, model, method, tally
        self._visits = [visit for visit in scenario.visits if visit.photo.seen]
        self._faces = joined([seen for visit in self._visits if (seen := visit.photo.seen)])
        self._people = np.array([visit.person for visit in self._visits])
        self._numbers = {path: number for number, path in enumerate(scenario.enrolment)}
        self._files = np.array([self._numbers[visit.path] for visit in self._visits])
        self._conditions = np.array([visit.condition or "" for visit in self._visits])
        self._teachable = np.array([self._picture(visit) is not None for visit in self._visits])

    def visit(self, draw: Draw, random: np.random.Generator) -> None:
        rows = [self._enrolled(draw, name) for name in draw]
        before = self._matcher(rows)
        old_scores, old_names = self._decide(before, draw)
        unused = ~np.isin(
            self._files, [self._numbers[path] for own in draw.values() for path in own]
        )
        is_stranger = ~np.isin(self._people, list(draw))
        same, other = np.zeros((2, len(unused)), bool)
        for row, name in enumerate(draw):
            own = unused & (self._people == name)
            offered = own & self._teachable & (self._conditions != "")
            if not (refused := np.flatnonzero(offered & (old_names != name))).size:
                continue
            first = random.choice(refused)
            alike = self._conditions == self._conditions[first]
            if is_near := self._scenario.is_near:
                alike = np.array([is_near(v.path, self._visits[first].path) for v in self._visits])
            more = random.permutation(np.flatnonzero(offered & alike))
            taught = list(dict.fromkeys([first, *more]))[: self._method.pictures]
            pictures = joined(list(filter(None, (self._picture(self._visits[i]) for i in taught))))
            rows[row] = taught_template(rows[row], pictures, self._method.weight)
            own &= ~np.isin(self._files, self._files[taught])  # in no disguise either
            same, other = same | (own & alike), other | (own & ~alike)
            self._tally.people.add(name)
            self._check_likeness(before, row, pictures, is_stranger & alike)
        if not (same | other).any():
            return
        new_scores, new_names = self._decide(self._matcher(rows), draw)
        names, tally = np.array([old_names, new_names]), self._tally
        tally.same_condition.append((names != self._people)[:, same])
        tally.other_conditions.append((names != self._people)[:, other])
        tally.strangers_let_in.append((names != "")[:, is_stranger])
        tally.stranger_scores.append(np.array([old_scores, new_scores])[:, is_stranger])

    def _picture(self, visit: Visit) -> Features | None:
        picture = visit.photo.snapshot if self._method.from_snapshot else visit.photo.portrait
        occlusion = self._model.matcher.encoder.occlusion
        return None if not picture or occlusion.is_covered(picture.occlusion)[0, MOUTH] else picture

    def _check_likeness(self, matcher: Matcher, row: int, own: Features, strangers: Mask) -> None:
        mistaken = Features(*(column[strangers] for column in self._faces))
        for kind, pictures in (("own", own), ("stranger's", mistaken)):
            doubts = doubts_about(pictures, matcher, row)
            self._tally.counts[kind] += len(doubts)
            self._tally.counts[f"{kind} doubted"] += sum(any(each) for each in doubts)

    def _enrolled(self, draw: Draw, name: str) -> Templates:
        photos = [seen for path in draw[name] if (seen := self._scenario.enrolment[path].seen)]
        return Templates.of(joined(photos), np.full((1, len(photos)), 1 / len(photos), np.float32))

    def _matcher(self, rows: Sequence[Templates]) -> Matcher:
        templates = Templates(*map(np.concatenate, zip(*rows, strict=True)))
        return replace(self._model.matcher, templates=templates)

    def _decide(self, matcher: Matcher, draw: Draw) -> tuple[Floats, NDArray[np.str_]]:
        """Each visit's best score, and whom the door opens for."""
        scores = matcher.scores(self._faces)
        bar = threshold(self._model.manifest.stranger_rate, len(draw)) + threshold_rise(1)
        best, nearest = scores.max(axis=1), np.array(list(draw))[scores.argmax(axis=1)]
        return best, np.where(best >= bar, nearest, "")
