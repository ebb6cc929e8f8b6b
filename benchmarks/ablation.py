"""Sp-(2D)²LDA beside the network's own embedding, on the same faces and the same draws."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.rival import Rival
from calibration.evaluation.draws import Draw
from calibration.evaluation.shots import Corpus
from calibration.evaluation.tradeoff import Scores
from calibration.evaluation.trials import bundle_for, visits_to
from calibration.inputs import TrainingInputs
from calibration.wording import percent
from edge.recognition.arrays import Floats, unit_length
from edge.recognition.features.sample import Samples

RIVAL = "face_recognition"
PAIR_RATE = 1e-4


class Outcome(NamedTuple):
    visits: Scores
    pairs: Floats
    """The score of every pair of stranger and resident."""

    @property
    def bar(self) -> float:
        """The lowest threshold that holds these very pairs to PAIR_RATE."""
        return float(np.sort(self.pairs)[::-1][int(PAIR_RATE * len(self.pairs))])

    def refused(self, bar: float) -> str:
        return percent(float((self.visits.residents <= bar).mean()))


def compare_matchers(
    doors: Sequence[tuple[Draw, Corpus]], inputs: TrainingInputs, rival: Rival | None
) -> dict[str, Outcome]:
    """Pooled over the draws, by matcher."""
    pooled = defaultdict(list)
    for draw, corpus in doors:
        paths, visitors = zip(*visits_to(draw, corpus.album), strict=True)
        is_own = np.array(visitors)[:, None] == np.array(list(draw))
        rivals = [(RIVAL, rival.scores(draw, paths))] if rival else []
        for name, scores in (*rivals, *_our_scores(draw, paths, corpus, inputs)):
            best, is_resident = scores.max(axis=1), is_own.any(axis=1)
            rightly = is_own[np.arange(len(scores)), scores.argmax(axis=1)]
            own = np.where(rightly, best, -np.inf)[is_resident]
            pooled[name].append((own, best[~is_resident], scores[~is_resident].ravel()))
    columns = {n: list(map(np.concatenate, zip(*rows, strict=True))) for n, rows in pooled.items()}
    return {name: Outcome(Scores(*visits), pairs) for name, (*visits, pairs) in columns.items()}


def refusal_rows(sets: Mapping[str, Mapping[str, Outcome]], *, shared: bool) -> list[list[str]]:
    """For each matcher, at each set's own threshold, or at the highest of them if `shared`."""
    rows = []
    for matcher in next(iter(sets.values())):
        outcomes = [by_matcher.get(matcher) for by_matcher in sets.values()]
        highest = max(outcome.bar for outcome in outcomes if outcome)
        cells = [one.refused(highest if shared else one.bar) if one else "" for one in outcomes]
        rows.append([matcher, *cells])
    return rows


def _our_scores(
    draw: Draw, visits: Sequence[Path], corpus: Corpus, inputs: TrainingInputs
) -> Iterator[tuple[str, Floats]]:
    """(visits, residents), and -inf wherever the door's gates leave nothing to compare."""
    bundle, shots = bundle_for(draw, corpus, inputs), [corpus.shots[path] for path in visits]
    judged = {row: s.samples for row, s in enumerate(shots) if s.samples and not s.hindrance}
    samples, matcher = Samples.join(list(judged.values())), bundle.matcher
    faces = matcher.encoder(samples)
    parts: dict[str, Floats] = {}
    if inputs.networks.verifier:
        own = [[corpus.shots[path].samples for path in draw[n]] for n in bundle.manifest.people]
        means = [_embeddings(Samples.join(list(filter(None, files)))).mean(0) for files in own]
        parts["The network's own embedding"] = _embeddings(samples) @ unit_length(np.array(means)).T
        for block, part in enumerate(("Whole face", "Upper face")[: faces.blocks.shape[1]]):
            alone = faces._replace(visibility=0 * faces.visibility)
            alone.visibility[:, block] = 1
            parts[f"{part} alone"] = matcher.templates.cosines(alone)
    parts["Sp-(2D)²LDA"] = matcher.templates.cosines(faces)
    parts["Sp-(2D)²LDA, normalised (the door's score)"] = matcher.scores(faces)
    enrolled = [list(draw).index(name) for name in bundle.manifest.people]
    for name, found in parts.items():
        scores = np.full((len(visits), len(draw)), -np.inf)
        scores[np.ix_(list(judged), enrolled)] = found
        yield name, scores


def _embeddings(samples: Samples) -> Floats:
    return unit_length(samples.maps.sum(axis=(1, 2)))
