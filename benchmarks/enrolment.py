"""Error rates of people who are added at the door, on the draws of `benchmarks.accuracy`."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import typer

from benchmarks.accuracy import SETS, clip_draws
from benchmarks.tables import RATE_COLUMNS, print_table, rate_cells
from calibration.evaluation.collection import open_collection
from calibration.evaluation.draws import Draw, Plan
from calibration.evaluation.shots import Corpus, Meter, measure_corpus
from calibration.evaluation.summary import Summary
from calibration.evaluation.trials import bundle_for, run_trials
from calibration.inputs import TrainingInputs, gather_inputs
from calibration.settings import Settings
from calibration.trainer import fit_bundle
from edge.recognition.bundle.contents import Bundle
from edge.recognition.camera.files import read_frames
from edge.recognition.camera.frame import Frame
from edge.recognition.enrolment.capture_session import CaptureSession
from edge.recognition.enrolment.household import pack_templates, templates_of, with_templates
from edge.recognition.enrolment.newcomers import lookalikes, measure_portraits
from edge.recognition.enrolment.portraits import portrait
from edge.recognition.features.sample import Samples
from edge.recognition.visit.judge import Judge
from edge.system.settings.faces import FacePolicy, Liveness

Portraits = dict[Path, list[Samples]]

_TRAINED = 5
_FLAG_DRAWS = 10


def benchmark(data: Path, models: Path | None = None) -> None:
    """DATA holds caltech, orl, yale, lfw, yaleb and clips/visits."""
    plan = Plan()
    inputs = gather_inputs(Settings(models, Liveness.OFF), plan.household)
    meter, judge = Meter(inputs), Judge(fit_bundle({}, inputs), FacePolicy())
    rows, flags = [], []
    for name, folder in SETS.items():
        corpus = measure_corpus(
            open_collection(data / folder, skip_background=folder == "lfw"), meter
        )
        draws = plan.draw(corpus.album)
        portraits = _portraits(draws, judge, partial(_from_photo, meter))
        for label, trained in (("all added", 0), (f"{_TRAINED} added to {_TRAINED}", _TRAINED)):
            rows.append(_row(f"{name}, {label}", plan, draws, corpus, inputs, portraits, trained))
        flags.append([name, *_flagged(draws[:_FLAG_DRAWS], corpus, inputs, portraits)])

    inputs = replace(inputs, settings=replace(inputs.settings, liveness=Liveness.PASSIVE))
    corpus = measure_corpus(open_collection(data / "clips/visits"), Meter(inputs))
    portraits = _portraits(clip_draws(corpus, 1), judge, partial(_from_camera, judge))
    for size in (1, 3):
        draws = clip_draws(corpus, size)
        label = f"Clips by guided capture, household of {size}"
        rows.append(_row(label, Plan(size, 1, len(draws)), draws, corpus, inputs, portraits, 0))
    print_table("People added at the door", RATE_COLUMNS, rows)
    print_table("Flagged as someone already there", ["A resident", "A newcomer"], flags)


def _portraits(draws: list[Draw], judge: Judge, take: Callable[[Path], list[bytes]]) -> Portraits:
    paths = {path for draw in draws for own in draw.values() for path in own}
    return {path: measure_portraits(judge, [[jpeg] for jpeg in take(path)]) for path in paths}


def _from_photo(meter: Meter, path: Path) -> list[bytes]:
    pixels = next(read_frames(path)).pixels
    face = meter.subject(pixels)
    return [portrait(pixels, face)] if face else []


def _from_camera(judge: Judge, clip: Path) -> list[bytes]:
    """The clip plays over and over, and its person follows no hint."""
    sitting = CaptureSession(judge, 0)
    frames = enumerate(itertools.cycle(read_frames(clip)))
    captures = (sitting.see(Frame(frame.pixels, count / 30)) for count, frame in frames)
    return list(next(capture for capture in captures if capture.done).portraits)


def _enrol(
    portraits: Portraits, trained: int, draw: Draw, corpus: Corpus, inputs: TrainingInputs
) -> Bundle:
    people = list(draw.items())
    added = {name: [s for path in own for s in portraits[path]] for name, own in people[trained:]}
    bundle = bundle_for(dict(people[:trained]), corpus, inputs)
    added = {name: files for name, files in added.items() if files}
    new = templates_of(added.values(), bundle.matcher.encoder)
    vectors = *pack_templates(bundle.matcher.templates), *pack_templates(new)
    return with_templates(
        bundle, dict(zip((*bundle.manifest.people, *added), vectors, strict=True))
    )


def _row(
    label: str,
    plan: Plan,
    draws: list[Draw],
    corpus: Corpus,
    inputs: TrainingInputs,
    portraits: Portraits,
    trained: int,
) -> list[str]:
    """Of the residents' visits, only those of the people who were added count."""
    trials = [
        trial._replace(
            attempts=[a for a in trial.attempts if a.visitor not in list(trial.draw)[:trained]]
        )
        for trial in run_trials(draws, corpus, inputs, partial(_enrol, portraits, trained))
    ]
    return rate_cells(label, Summary(inputs.settings, plan, corpus, trials))


def _flagged(
    draws: list[Draw], corpus: Corpus, inputs: TrainingInputs, portraits: Portraits
) -> Iterator[str]:
    """Each household meets the people of the other draws, with photos that it has not enrolled."""
    judge = Judge(fit_bundle({}, inputs), FacePolicy())
    outcomes: dict[bool, list[bool]] = {True: [], False: []}
    for draw in draws:
        bundle = _enrol(portraits, 0, draw, corpus, inputs)
        judge.manifest, judge.matcher = bundle.manifest, bundle.matcher
        for name, paths in (person for others in draws for person in others.items()):
            fresh = [s for path in paths if path not in draw.get(name, ()) for s in portraits[path]]
            if fresh:
                outcomes[name in draw].append(bool(lookalikes(judge, fresh)))
    return (f"{sum(flagged):,} of {len(flagged):,}" for flagged in outcomes.values())


if __name__ == "__main__":
    typer.run(benchmark)
