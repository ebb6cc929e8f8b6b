"""Every visit to every drawn household, and how it ended."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from calibration import console
from calibration.evaluation.door import ClipJudge, decide_photos
from calibration.evaluation.draws import Draw
from calibration.evaluation.shots import Corpus
from calibration.inputs import TrainingInputs
from calibration.parallel import read_each
from calibration.photos.album import Album
from calibration.trainer import fit_bundle
from edge.domain.verdict import Reason, Verdict
from edge.recognition.bundle.contents import Bundle
from edge.recognition.visit.evidence import BLAMED_ON_THE_PICTURE


class Attempt(NamedTuple):
    path: Path
    visitor: str
    is_resident: bool
    verdict: Verdict

    @property
    def is_judged(self) -> bool:
        """By its score, and not stopped by a poor picture or by liveness."""
        scored = self.verdict.reason in BLAMED_ON_THE_PICTURE and self.verdict.score is not None
        return scored or self.verdict.reason in (Reason.MATCH, Reason.NO_MATCH)


class Trial(NamedTuple):
    """One household's."""

    draw: Draw
    threshold: float
    attempts: list[Attempt]


def visits_to(draw: Draw, album: Album) -> Iterator[tuple[Path, str]]:
    """Each file that was not enrolled, and whose it is."""
    for name, paths in album.files.items():
        yield from ((path, name) for path in paths if path not in draw.get(name, ()))


def bundle_for(draw: Draw, corpus: Corpus, inputs: TrainingInputs) -> Bundle:
    """A resident with no usable file is not in it, and so is always refused."""
    usable = {
        name: samples
        for name, paths in draw.items()
        if (samples := [found for path in paths if (found := corpus.shots[path].samples)])
    }
    return fit_bundle(usable, inputs)


def run_trials(
    draws: Sequence[Draw],
    corpus: Corpus,
    inputs: TrainingInputs,
    enrol: Callable[[Draw, Corpus, TrainingInputs], Bundle] = bundle_for,
) -> list[Trial]:
    clips = [path for path, shot in corpus.shots.items() if shot.is_clip]
    visits = [dict(visits_to(draw, corpus.album)) for draw in draws]
    bundles, verdicts = [], []
    with console.progress("Visiting", len(draws)) as advance:
        for draw, visitors in zip(draws, visits, strict=True):
            bundle = enrol(draw, corpus, inputs)
            photos = {path: shot for path in visitors if not (shot := corpus.shots[path]).is_clip}
            said = decide_photos(bundle, list(photos.values()))
            verdicts.append(dict(zip(photos, said, strict=True)))
            bundles.append(bundle)
            advance()

    def play(clip: Path) -> None:
        judge = ClipJudge(bundles[0], clip)
        by_household: dict[Hashable, Verdict] = {}  # a small folder gives the same draw often
        for draw, bundle, visitors, decided in zip(draws, bundles, visits, verdicts, strict=True):
            if clip in visitors:
                household = tuple((name, *paths) for name, paths in draw.items())
                if household not in by_household:
                    by_household[household] = judge.decide_at(bundle)
                decided[clip] = by_household[household]

    if clips:
        read_each("Playing clips", clips, play)
    return [
        Trial(
            draw,
            bundle.manifest.threshold,
            [Attempt(path, name, name in draw, decided[path]) for path, name in visitors.items()],
        )
        for draw, bundle, visitors, decided in zip(draws, bundles, visits, verdicts, strict=True)
    ]
