"""Each part of the score by itself, on the same faces and the same draws."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.rival import Rival
from calibration.evaluation.draws import Draw
from calibration.evaluation.shots import Corpus
from calibration.evaluation.tradeoff import Scores
from calibration.evaluation.trials import bundle_for, visits_to
from calibration.kit import Kit
from edge.recognition.arrays import Floats
from edge.recognition.features.sample import Samples
from edge.recognition.scoring.strangers import Comparison

RIVAL = "face_recognition"


def without_network(corpus: Corpus) -> Corpus:
    """As `--verifier none` would have measured it."""
    shots = {
        path: replace(shot, samples=found and found._replace(embeddings=found.embeddings[:, :0]))
        for path, shot in corpus.shots.items()
        for found in [shot.samples]
    }
    return Corpus(corpus.album, shots)


def compare_matchers(
    draws: Sequence[Draw], corpus: Corpus, kit: Kit, rival: Rival | None
) -> dict[str, Scores]:
    """Pooled over the draws, by matcher."""
    pooled = defaultdict(list)
    for draw in draws:
        paths, visitors = zip(*visits_to(draw, corpus.album), strict=True)
        is_own = np.array(visitors)[:, None] == np.array(list(draw))
        if rival:
            pooled[RIVAL].append(_best(rival.scores(draw, paths), is_own))
        for name, scores in _our_scores(draw, paths, corpus, kit):
            pooled[name].append(_best(scores, is_own))
    return {
        name: Scores(*map(np.concatenate, zip(*parts, strict=True)))
        for name, parts in pooled.items()
    }


def _our_scores(
    draw: Draw, visits: Sequence[Path], corpus: Corpus, kit: Kit
) -> Iterator[tuple[str, Floats]]:
    """(visits, residents), and -inf wherever the door's gates leave nothing to compare."""
    bundle, shots = bundle_for(draw, corpus, kit), [corpus.shots[path] for path in visits]
    judged = {row: s.samples for row, s in enumerate(shots) if s.samples and not s.hindrance}
    faces = bundle.matcher.encoder(Samples.join(list(judged.values())))
    comparison, model = Comparison.of(faces, bundle.matcher.templates), bundle.matcher.strangers
    if kit.networks.verifier:
        unbarred = replace(model, bar=np.zeros_like(model.bar))
        parts = {
            "Network alone, cosine": comparison.network,
            "Both, cosines": unbarred.scores(comparison),
            "Both, less the bar (the door's score)": model.scores(comparison),
        }
    else:
        parts = {
            "Sp-(2D)²LDA alone, cosine": comparison.lda,
            "Sp-(2D)²LDA alone, less the bar": model.scores(comparison),
        }
    enrolled = [list(draw).index(name) for name in bundle.manifest.people]
    for name, part in parts.items():
        scores = np.full((len(visits), len(draw)), -np.inf)
        scores[np.ix_(list(judged), enrolled)] = part
        yield name, scores


def _best(scores: Floats, is_own: np.typing.NDArray[np.bool_]) -> Scores:
    best, is_resident = scores.max(axis=1), is_own.any(axis=1)
    named_rightly = is_own[np.arange(len(scores)), scores.argmax(axis=1)]
    return Scores(np.where(named_rightly, best, -np.inf)[is_resident], best[~is_resident])
