"""The report on an evaluation."""

from collections import Counter
from pathlib import Path

import numpy as np

from calibration.evaluation.rates import attempts_of, is_error
from calibration.evaluation.summary import Summary
from calibration.evaluation.tradeoff import Scores
from calibration.forecast import first_try_bar
from calibration.report import charts
from calibration.report.page import Person, Portrait, write_page
from calibration.wording import counted, percent


def write_evaluation_report(path: Path, folder: Path, summary: Summary) -> None:
    scores, shots = Scores.of(summary.trials), summary.corpus.shots
    thresholds = [trial.threshold for trial in summary.trials if np.isfinite(trial.threshold)]
    bar = first_try_bar(float(np.median(thresholds or [0])))
    openings = Counter(
        (one.path, one.visitor, one.verdict.person) for one in summary.intruders + summary.misnamed
    )
    write_page(
        path,
        "evaluation.html",
        _people(summary),
        folder=folder,
        lines=list(summary.lines()),
        has_clips=any(shot.is_clip for shot in shots.values()),
        distributions=charts.distributions(
            {"Residents' visits": scores.residents, "Strangers' visits": scores.strangers}, bar
        ),
        tradeoff=charts.tradeoff(scores, bar, "Strangers"),
        wrong_openings=[
            (file, f"{visitor} let in as {person}, in {counted(count, 'household')}")
            for (file, visitor, person), count in openings.most_common()
        ],
        not_judged=[(file, shot.hindrance) for file, shot in shots.items() if shot.hindrance],
        left_out=sorted(summary.corpus.album.left_out.items()),
    )


def _people(summary: Summary) -> list[Person]:
    """Those with the most errors first, and likewise their files."""
    attempts = attempts_of(summary.trials, residents=True)
    visits = Counter(one.path for one in attempts)
    refusals = Counter(one.path for one in attempts if is_error(one))
    intrusions = Counter(one.path for one in summary.intruders)

    def gravity(*paths: Path) -> tuple[int, float, bool]:
        tried = sum(visits[path] for path in paths)
        refused = sum(refusals[path] for path in paths) / max(tried, 1)
        return sum(intrusions[path] for path in paths), refused, tried > 0

    def person(name: str, paths: list[Path]) -> Person:
        intruded, refused, was_resident = gravity(*paths)
        facts = [counted(len(paths), "file")]
        facts.append(f"{percent(refused)} refused" if was_resident else "never a resident")
        if intruded:
            facts.append(f"let in as a stranger {counted(intruded, 'time')}")
        return Person(name, facts, [p for path in worst_first(paths) for p in portrait(path)])

    def worst_first(paths: list[Path]) -> list[Path]:
        return sorted(paths, key=gravity, reverse=True)

    def portrait(path: Path) -> list[Portrait]:
        jpeg = summary.corpus.shots[path].thumbnail
        caption = f"{refusals[path]} of {visits[path]}" if visits[path] else ""
        flagged = bool(refusals[path] or intrusions[path])
        return [Portrait(path, jpeg, caption, flagged)] if jpeg else []

    ranked = sorted(summary.corpus.album.files.items(), key=lambda e: gravity(*e[1]), reverse=True)
    return [person(name, paths) for name, paths in ranked]
