"""Sp-(2D)²LDA and our variant beside OpenCV's Fisherfaces and LBPH, on the same splits."""

import json
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import typer
from sklearn.base import clone

from calibration.compare.pictures import Pictures, load_detector, read_pictures
from calibration.compare.splits import Split, random_splits
from calibration.compare.table import aligned
from calibration.compare.trials import Trials
from calibration.methods.catalogue import FLOOR, METHODS, OURS, Method, pick
from calibration.methods.classic import Flat
from calibration.methods.door_map import DoorMap
from edge.recognition.arrays import Floats

_WORKER = Path(__file__).with_name("methods_worker.py")
_PUBLISHED = "Sp-(2D)²LDA"
_RIVALS = {"Fisher": "OpenCV Fisherfaces", "LBPH": "OpenCV LBPH"}


def measure(
    data: Path,
    python: Annotated[Path, typer.Option(help="One with opencv-contrib-python-headless.")],
    models: Path | None = None,
    repeats: int = 20,
) -> None:
    """Errors in %, and the fit's processor time on one thread."""
    cv2.setNumThreads(1)
    sets = {
        "ORL": read_pictures(data / "orl"),
        "Yale, aligned": read_pictures(data / "yale", load_detector(models)),
        "Yale, whole frames": read_pictures(data / "yale"),
    }
    for name, pictures in sets.items():
        trials = Trials(pictures)
        for each in (2, 5):
            print(f"{name}, {each} training pictures, {repeats} splits")
            _report(trials, random_splits(pictures.people, each, repeats), python)
    _report_growth(sets["ORL"])


def _report(trials: Trials, splits: Sequence[Split], python: Path) -> None:
    results = _opencv(trials.pictures, splits, python)
    for name, method in (pick(FLOOR, _PUBLISHED, OURS) | _ablations()).items():
        outcome = trials.run(method, splits)
        results[name] = np.array([outcome.accuracies, outcome.fit_seconds])
    errors = {name: 100 * (1 - accuracies.mean()) for name, (accuracies, _) in results.items()}
    best = min(errors[name] for name in _RIVALS.values())
    rows = [
        (name, f"{error:.2f}", f"{error / best:.2f}", f"{1000 * np.median(results[name][1]):.1f}")
        for name, error in errors.items()
    ]
    print(
        *aligned([("", "Errors %", "Of OpenCV's best", "Fit ms"), *rows]), "", sep="\n", flush=True
    )


def _ablations() -> dict[str, Method]:
    ours = METHODS[OURS]
    return {
        "  without Sp-(2D)²LDA": replace(ours, model=clone(ours.model).set_params(reduce=Flat())),
        "  without copies": Method(ours.model, DoorMap()),
    }


def _opencv(pictures: Pictures, splits: Sequence[Split], python: Path) -> dict[str, Floats]:
    masks = [np.isin(np.arange(len(pictures.people)), split.train) for split in splits]
    with tempfile.TemporaryDirectory() as folder:
        job = Path(folder) / "job.npz"
        np.savez(job, grey=pictures.grey.astype(np.uint8), people=pictures.people, training=masks)
        answer = json.loads(subprocess.check_output([python, _WORKER, job]))
    return {title: np.array(answer[name]).T for name, title in _RIVALS.items()}


def _report_growth(pictures: Pictures) -> None:
    """The pictures are repeated as needed, which costs the fit the same as new ones."""
    for count in (200, 400, 800, 1600, 3200):
        split = Split(np.arange(count) % len(pictures.people), np.arange(1))
        seconds = np.median(Trials(pictures).run(METHODS[_PUBLISHED], [split] * 5).fit_seconds)
        print(f"{_PUBLISHED} fits {count} pictures in {1000 * seconds:.0f} ms")


if __name__ == "__main__":
    typer.run(measure)
