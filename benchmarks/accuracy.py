"""The tables of docs/accuracy.md, as Markdown. Nothing here is tuned to any set."""

import tempfile
import zlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from benchmarks.ablation import RIVAL, compare_matchers, without_network
from benchmarks.rival import TOLERANCE, Rival
from benchmarks.tables import RATE_COLUMNS, print_table, rate_cells
from calibration.background.cameras import CAMERAS, Camera
from calibration.evaluation.collection import open_collection
from calibration.evaluation.draws import Draw, Plan
from calibration.evaluation.shots import Corpus, Meter, Shot, measure_corpus
from calibration.evaluation.summary import Summary
from calibration.evaluation.trials import run_trials
from calibration.kit import Kit, assemble_kit
from calibration.report.wording import percent
from calibration.settings import Settings
from edge.recognition.camera.files import read_frames
from edge.system.settings.faces import Liveness

SETS = {"Caltech": "caltech", "ORL": "orl", "Yale": "yale", "LFW": "lfw", "Yale B": "yaleb"}
EQUAL_RATE = 1e-3

_LARGE_HOUSEHOLD = Plan(household=500, photos_each=1, spare_files=0)
_CLIP_HOUSEHOLD = 3


def benchmark(
    data: Path,
    models: Path | None = None,
    rival_python: Annotated[
        Path | None, typer.Option(help="An interpreter that has face_recognition.")
    ] = None,
    cache: Annotated[Path | None, typer.Option(help="Keeps face_recognition's distances.")] = None,
) -> None:
    """DATA holds caltech, orl, yale, lfw, yaleb and clips/visits."""
    settings, plan = Settings(models, Liveness.OFF), Plan()
    fused = assemble_kit(settings, plan.household)
    alone = assemble_kit(replace(settings, verifier="none"), plan.household)
    meter = Meter(fused)
    tables: dict[str, list[list[str]]] = defaultdict(list)
    matchers: dict[str, list[str]] = defaultdict(list)
    for name, folder in SETS.items():
        album = open_collection(data / folder, skip_background=folder == "lfw")
        corpus = measure_corpus(album, meter)
        draws, bare = plan.draw(corpus.album), without_network(corpus)
        tables["Default"].append(_row(name, plan, corpus, fused))
        tables["`--verifier none`"].append(_row(name, plan, bare, alone))
        for sized in [Plan(household=1), *([_LARGE_HOUSEHOLD] if folder == "lfw" else [])]:
            label = f"{name}, household of {sized.household}"
            tables["Other sizes"].append(_row(label, sized, corpus, fused))
            tables["Other sizes, `--verifier none`"].append(_row(label, sized, bare, alone))
        with tempfile.TemporaryDirectory() as scratch:
            distances = (cache or Path(scratch)) / f"{folder}.npz"
            rival = Rival(rival_python, corpus.album, distances) if rival_python else None
        scores = compare_matchers(draws, bare, alone, rival)
        for matcher, pooled in (scores | compare_matchers(draws, corpus, fused, None)).items():
            matchers[matcher].append(percent(pooled.refused_at(EQUAL_RATE)))
        if rival:
            bar = np.array([-TOLERANCE])
            shares = scores[RIVAL].refused(bar)[0], scores[RIVAL].admitted(bar)[0]
            tables[RIVAL].append([name, *map(percent, shares)])
        if folder == "caltech":
            tables["Synthetic cameras"] = _through_cameras(name, plan, corpus, fused)
    tables["Clips, liveness on"] = _clips(data / "clips/visits", settings)

    if at_default := tables.pop(RIVAL, None):
        print_table(
            f"{RIVAL} at {TOLERANCE}", ["Residents refused", "Strangers let in"], at_default
        )
    equal = [[matcher, *cells] for matcher, cells in matchers.items()]
    print_table(f"Residents refused at a stranger rate of {EQUAL_RATE}", list(SETS), equal)
    for title, rows in tables.items():
        print_table(title, RATE_COLUMNS, rows)


def _through_cameras(name: str, plan: Plan, clean: Corpus, kit: Kit) -> list[list[str]]:
    rows = []
    for camera in ("grey", "dim"):
        corpus = measure_corpus(clean.album, _through(CAMERAS[camera], Meter(kit)))
        rows.append(_row(f"{name}, {camera} throughout", plan, corpus, kit))
        rows.append(_row(f"{name}, {camera} at the door only", plan, corpus, kit, enrol_from=clean))
    return rows


def _through(camera: Camera, meter: Meter) -> Callable[[Path], Shot]:
    def measure(path: Path) -> Shot:
        pixels = next(read_frames(path)).pixels
        face, random = meter.subject(pixels), np.random.default_rng(zlib.crc32(path.name.encode()))
        return meter.photo(camera.shoot(pixels, face, random) if face else pixels)

    return measure


def _clips(folder: Path, settings: Settings) -> list[list[str]]:
    kit = assemble_kit(replace(settings, liveness=Liveness.PASSIVE), _CLIP_HOUSEHOLD)
    corpus = measure_corpus(open_collection(folder), Meter(kit))
    rows = []
    for size in (1, _CLIP_HOUSEHOLD):
        draws = clip_draws(corpus, size)
        summary = Summary(
            kit.settings, Plan(size, 1, len(draws)), corpus, run_trials(draws, corpus, kit)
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


def _row(
    label: str, plan: Plan, corpus: Corpus, kit: Kit, enrol_from: Corpus | None = None
) -> list[str]:
    draws = plan.draw(corpus.album)
    if enrol_from:
        trials = [
            trial
            for draw in draws
            for trial in run_trials([draw], _enrolling(draw, enrol_from, corpus), kit)
        ]
    else:
        trials = run_trials(draws, corpus, kit)
    return rate_cells(label, Summary(kit.settings, plan, corpus, trials))


def _enrolling(draw: Draw, at_home: Corpus, at_door: Corpus) -> Corpus:
    enrolled = {path: at_home.shots[path] for paths in draw.values() for path in paths}
    return Corpus(at_door.album, at_door.shots | enrolled)


if __name__ == "__main__":
    typer.run(benchmark)
