"""The forecast in the owner's words."""

import math
from collections import defaultdict
from collections.abc import Iterator

from calibration.background.statistics import PHOTO_COUNTS
from calibration.forecast.residents import Resident
from calibration.wording import counted, listed, one_in

STRANGERS_A_YEAR = 1000


def advise(residents: list[Resident], rate: float, bar: float, *, with_network: bool) -> list[str]:
    remedies = _remedies(residents, with_network=with_network)
    return [_wrong_openings(rate), *_refusals(residents, bar), *remedies]


def not_enrolled(people: list[str]) -> Iterator[str]:
    if people:
        yield (
            f"Not enrolled, for want of a usable photo: {counted(len(people), 'person')} "
            f"({listed(people)}). The door will not open for them."
        )


def _wrong_openings(rate: float) -> str:
    yearly = rate * STRANGERS_A_YEAR
    often = (
        f"one wrong opening in {math.floor(round(1 / yearly, 6)):,} years"
        if yearly <= 0.5
        else f"{counted(math.ceil(round(yearly, 6)), 'wrong opening')} a year"
    )
    return (
        f"Strangers: at most {one_in(rate)} visits opens the door. If {STRANGERS_A_YEAR:,} "
        f"strangers a year try it, expect at most {often}."
    )


def _refusals(residents: list[Resident], bar: float) -> Iterator[str]:
    by_share = defaultdict(list)
    for resident in residents:
        if resident.refused_another_day is not None:
            by_share[f"{resident.refused_another_day:.0%}"].append(resident.name)
    if by_share:
        shares = "; ".join(f"{share} for {listed(names)}" for share, names in by_share.items())
        yield (
            f"Refusals: with this many fair photos, a first try on another day and camera "
            f"typically fails this often: {shares}. "
            "Poor photos do worse, and each further try is stricter."
        )
    if files := sum(len(resident.held_out) for resident in residents):
        refused = sorted((r for r in residents if r.refusals(bar)), key=lambda r: -r.refusals(bar))
        whose = [f"{one.name} {one.refusals(bar)} of {len(one.held_out)}" for one in refused]
        total = sum(one.refusals(bar) for one in refused)
        yield (
            f"Your photos: left out in turn, {total:,} of {files:,} are refused"
            f"{f' ({listed(whose)})' if whose else ''}. Photos from one sitting flatter this."
        )
    elif not by_share:
        yield "Refusals: they cannot be predicted from one photo each with this calibration."


def _remedies(residents: list[Resident], *, with_network: bool) -> Iterator[str]:
    enough = max(PHOTO_COUNTS)
    few = [resident.name for resident in residents if len(resident.files) < enough]
    remedies = [
        *([] if with_network else ["the face network (leave out --verifier none)"]),
        *([f"{enough} or more photos of {listed(few)}"] if few else []),
        "photos from different days",
        "a clip from the door's own camera",
    ]
    yield f"What would help: {'; '.join(remedies)}."
    by_flaw = defaultdict(list)
    for resident in residents:
        for flaw in resident.flaws:
            by_flaw[flaw].append(resident.name)
    if by_flaw:
        flaws = "; ".join(f"{flaw} for {listed(names, 3)}" for flaw, names in by_flaw.items())
        yield f"Better pictures would too. The faces are mostly {flaws}."
