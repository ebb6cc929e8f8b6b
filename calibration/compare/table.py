"""A contest as text, and as JSON."""

from collections.abc import Iterator, Sequence

from calibration.compare.contest import Contest
from calibration.wording import counted
from edge.recognition.arrays import Floats

_HEADINGS = "Method", "Accuracy %", "Spread", "Features", "Fit ms", "Query ms"


def records(contest: Contest) -> Iterator[dict[str, object]]:
    for name, outcome in contest.outcomes.items():
        yield {
            "method": name,
            "accuracy": outcome.accuracies.mean(),
            "spread": spread(outcome.accuracies),
            "features": round(outcome.features.mean()),
            "fit_seconds": outcome.fit_seconds.mean(),
            "query_seconds": outcome.query_seconds.mean(),
            "train_per_person": contest.each,
            "accuracies": outcome.accuracies.tolist(),
        }


def lines(contest: Contest) -> list[str]:
    rows = [
        (
            name,
            f"{100 * outcome.accuracies.mean():.1f}",
            "-" if (wide := spread(outcome.accuracies)) is None else f"{100 * wide:.1f}",
            f"{outcome.features.mean():,.0f}",
            f"{1000 * outcome.fit_seconds.mean():,.0f}",
            f"{1000 * outcome.query_seconds.mean():.2f}",
        )
        for name, outcome in contest.outcomes.items()
    ]
    return [caption(contest), "", *aligned([_HEADINGS, *rows])]


def caption(contest: Contest) -> str:
    count, rows, columns = contest.pictures.grey.shape
    return (
        f"{len(contest.pictures.names):,} people, {count:,} pictures at {columns}×{rows}, "
        f"{contest.each} each for training, {counted(contest.repeats, 'split')}"
    )


def spread(scores: Floats) -> float | None:
    """The standard deviation between splits. One split has none."""
    return float(scores.std(ddof=1)) if len(scores) > 1 else None


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """The first column to the left, the others to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in rows]
