"""Benchmarks' results, as Markdown."""

from collections.abc import Sequence

from calibration.evaluation.rates import Rate, attempts_of
from calibration.evaluation.summary import Summary
from calibration.wording import percent

RATE_COLUMNS = "Residents refused (95%)", "Not judged", "Wrong name", "Strangers let in", "At most"


def rate_cells(label: str, summary: Summary) -> list[str]:
    refused, admitted = summary.refused, summary.admitted
    unjudged = sum(not one.is_judged for one in attempts_of(summary.trials, residents=True))
    return [
        label,
        _with_interval(refused),
        percent(unjudged / refused.visits),
        f"{len(summary.misnamed):,}",
        f"{admitted.errors:,} of {admitted.visits:,}",
        percent(admitted.high),
    ]


def _with_interval(rate: Rate) -> str:
    return f"{percent(rate.share)} ({percent(rate.low)} to {percent(rate.high)})"


def print_table(title: str, columns: Sequence[str], rows: list[list[str]]) -> None:
    print(f"\n### {title}\n")
    for cells in (["", *columns], ["---"] * (len(columns) + 1), *rows):
        print(f"| {' | '.join(cells)} |")
