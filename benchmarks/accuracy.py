"""The tables of docs/accuracy.md, as Markdown."""

import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from benchmarks import disguises, subgroups
from benchmarks.ablation import PAIR_RATE, RIVAL, Outcome, compare_matchers, refusal_rows
from benchmarks.rival import TOLERANCE, Rival
from benchmarks.tables import RATE_COLUMNS, print_table, rate_cells
from calibration.evaluation.collection import open_collection
from calibration.evaluation.draws import Draw, Plan
from calibration.evaluation.shots import Corpus, Meter, Shot, measure_corpus
from calibration.evaluation.summary import Summary
from calibration.evaluation.trials import run_trials
from calibration.inputs import TrainingInputs, gather_inputs
from calibration.settings import Settings
from calibration.wording import percent
from edge.recognition.camera.files import read_frames
from edge.system.settings.faces import Liveness

SETS = {"Caltech": "caltech", "ORL": "orl", "Yale": "yale", "LFW": "lfw", "Yale B": "yaleb"}

_LARGE_HOUSEHOLD = Plan(household=500, photos_each=1, spare_files=0)
_CLIP_HOUSEHOLD = 3
_AT_THE_DOOR = (disguises.mask, disguises.sunglasses)
_THROUGHOUT = (disguises.dim, disguises.squashed, disguises.compressed, disguises.upside_down)

Doors = list[tuple[Draw, Corpus]]


def benchmark(
    data: Path,
    models: Path | None = None,
    verifier: Annotated[str | None, typer.Option(help="Any but the default: one table.")] = None,
    rival_python: Annotated[
        Path | None, typer.Option(help="An interpreter that has face_recognition.")
    ] = None,
    cache: Annotated[Path | None, typer.Option(help="Keeps face_recognition's distances.")] = None,
) -> None:
    """DATA holds caltech, orl, yale, lfw, yaleb, pointing04 and clips/visits."""
    plan = Plan()
    inputs = gather_inputs(Settings(models, Liveness.OFF, verifier=verifier), plan.household)
    corpora = {
        name: measure_corpus(open_collection(data / at, skip_background=at == "lfw"), Meter(inputs))
        for name, at in SETS.items()
    }
    plain = {name: _drawn(plan, corpus) for name, corpus in corpora.items()}
    rows = [rate_cells(name, _summary(plan, doors, inputs)) for name, doors in plain.items()]
    print_table("At the default rate", RATE_COLUMNS, rows)
    if verifier:
        return
    _other_sizes(corpora, inputs)
    _subgroups(data / "pointing04", plain["LFW"], inputs)
    covered = _disguised(corpora["Caltech"], inputs)
    with tempfile.TemporaryDirectory() as scratch:
        outcomes = {}
        for name, doors in (plain | covered).items():
            rival = None
            if rival_python and name in SETS:
                distances = (cache or Path(scratch)) / f"{SETS[name]}.npz"
                rival = Rival(rival_python, corpora[name].album, distances)
            outcomes[name] = compare_matchers(doors, inputs, rival)
    _ablation(outcomes)
    print_table("Clips", RATE_COLUMNS, _clips(data / "clips/visits", inputs.settings))


def _drawn(plan: Plan, corpus: Corpus) -> Doors:
    return [(draw, corpus) for draw in plan.draw(corpus.album)]


def _summary(plan: Plan, doors: Doors, inputs: TrainingInputs) -> Summary:
    trials = [trial for draw, corpus in doors for trial in run_trials([draw], corpus, inputs)]
    return Summary(inputs.settings, plan, doors[0][1], trials)


def _other_sizes(corpora: dict[str, Corpus], inputs: TrainingInputs) -> None:
    strict = replace(inputs, settings=replace(inputs.settings, stranger_rate=1e-6))
    cases = [(f"{name}, household of 1", name, Plan(household=1), inputs) for name in SETS]
    cases += [(f"{name} at 1 in 1,000,000", name, Plan(), strict) for name in ("Caltech", "ORL")]
    rows = [
        rate_cells(label, _summary(plan, _drawn(plan, corpora[name]), chosen))
        for label, name, plan, chosen in cases
    ]
    large = _summary(_LARGE_HOUSEHOLD, _drawn(_LARGE_HOUSEHOLD, corpora["LFW"]), inputs)
    rows.append(rate_cells("LFW, household of 500", large))
    print_table("Other sizes and rates", RATE_COLUMNS, rows)
    pairs = Counter(f"{one.visitor} as {one.verdict.person}" for one in large.intruders)
    print_table("Let in at 500", ["Visits"], [[pair, str(n)] for pair, n in pairs.most_common()])
    crowded = subgroups.most_crowded(corpora["LFW"], inputs)
    labels = "The most crowded twentieth", "The rest"
    print_table("At 500", subgroups.COLUMNS, subgroups.split_rows(labels, crowded, large.trials))


def _subgroups(pointing: Path, lfw: Doors, inputs: TrainingInputs) -> None:
    plan, corpus = Plan(), measure_corpus(open_collection(pointing), Meter(inputs))
    poses = _summary(plan, subgroups.across_series(plan, corpus), inputs)
    print_table("Another series", RATE_COLUMNS, [rate_cells("pointing04", poses)])
    labels = "pointing04, glasses in one series", "pointing04, the rest"
    rows = subgroups.split_rows(labels, set(subgroups.GLASSES), poses.trials)
    labels = "LFW, the most crowded twentieth", "LFW, the rest"
    crowded = subgroups.most_crowded(lfw[0][1], inputs)
    rows += subgroups.split_rows(labels, crowded, _summary(plan, lfw, inputs).trials)
    print_table("Subgroups", subgroups.COLUMNS, rows)


def _disguised(clean: Corpus, inputs: TrainingInputs) -> dict[str, Doors]:
    """Returns the doors at which only the visitors are covered."""
    plan, meter, rows, covered = Plan(), Meter(inputs), [], {}
    for disguise in (*_AT_THE_DOOR, *_THROUGHOUT):
        name, corpus = disguise.__name__.replace("_", " "), _wearing(disguise, clean, meter)
        if disguise in _AT_THE_DOOR:
            doors = [(draw, _enrolling(draw, clean, corpus)) for draw in plan.draw(clean.album)]
            rows.append(rate_cells(f"{name}, on the visit", _summary(plan, doors, inputs)))
            covered[name.capitalize()] = doors
        rows.append(rate_cells(f"{name}, throughout", _summary(plan, _drawn(plan, corpus), inputs)))
    print_table("Caltech, changed", RATE_COLUMNS, rows)
    return covered


def _wearing(disguise: disguises.Disguise, clean: Corpus, meter: Meter) -> Corpus:
    def measure(path: Path) -> Shot:
        pixels = next(read_frames(path)).pixels
        face = meter.subject(pixels)
        return meter.photo(disguise(pixels, face) if face else pixels)

    return measure_corpus(clean.album, measure)


def _ablation(outcomes: dict[str, dict[str, Outcome]]) -> None:
    for shared, where in ((True, "one threshold for all sets"), (False, "each set's threshold")):
        title = f"Residents refused at {PAIR_RATE} of pairs, at {where}"
        print_table(title, list(outcomes), refusal_rows(outcomes, shared=shared))
    bar = np.array([-TOLERANCE])
    rows = [
        [name, percent(visits.refused(bar)[0]), percent(visits.admitted(bar)[0])]
        for name, by_matcher in outcomes.items()
        if RIVAL in by_matcher and (visits := by_matcher[RIVAL].visits)
    ]
    if rows:
        print_table(f"{RIVAL} at {TOLERANCE}", ["Residents refused", "Strangers let in"], rows)


def _clips(folder: Path, settings: Settings) -> list[list[str]]:
    inputs = gather_inputs(replace(settings, liveness=Liveness.PASSIVE), _CLIP_HOUSEHOLD)
    corpus = measure_corpus(open_collection(folder), Meter(inputs))
    rows = []
    for size in (1, _CLIP_HOUSEHOLD):
        draws = clip_draws(corpus, size)
        summary = Summary(
            inputs.settings, Plan(size, 1, len(draws)), corpus, run_trials(draws, corpus, inputs)
        )
        rows.append(rate_cells(f"Household of {size}", summary))
    return rows


def clip_draws(corpus: Corpus, size: int) -> list[Draw]:
    """Every clip is enrolled in turn, with each run of neighbours as the household."""
    people = list(corpus.album.files.items())
    return [
        {name: [own[turn % len(own)]] for name, own in (people * 2)[first : first + size]}
        for first, (_, clips) in enumerate(people)
        for turn in range(len(clips))
    ]


def _enrolling(draw: Draw, at_home: Corpus, at_door: Corpus) -> Corpus:
    enrolled = {path: at_home.shots[path] for paths in draw.values() for path in paths}
    return Corpus(at_door.album, at_door.shots | enrolled)


if __name__ == "__main__":
    typer.run(benchmark)
