"""What an evaluation found, as lines to read and as JSON."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any

from calibration.evaluation import rates
from calibration.evaluation.draws import Plan
from calibration.evaluation.rates import Rate, attempts_of, is_error
from calibration.evaluation.shots import Corpus
from calibration.evaluation.trials import Attempt, Trial
from calibration.settings import Settings
from calibration.wording import counted, listed, one_in, percent


class Finding(StrEnum):
    """About the stranger rate that was asked for."""

    CONFIRMED = "confirmed"
    EXCEEDED = "exceeded"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Summary:
    settings: Settings
    plan: Plan
    corpus: Corpus
    trials: list[Trial]

    @cached_property
    def refused(self) -> Rate:
        return rates.refusal_rate(self.trials)

    @cached_property
    def admitted(self) -> Rate:
        return rates.stranger_rate(self.trials)

    @cached_property
    def misnamed(self) -> list[Attempt]:
        return [one for one in self._refusals if one.verdict.person]

    @cached_property
    def intruders(self) -> list[Attempt]:
        return list(filter(is_error, attempts_of(self.trials, residents=False)))

    @cached_property
    def reasons(self) -> dict[str, int]:
        named = ("wrong name" if a.verdict.person else a.verdict.reason for a in self._refusals)
        return dict(Counter(map(str, named)).most_common())

    @cached_property
    def unjudged(self) -> int:
        """Strangers' visits that ended before their score mattered, and so test nothing."""
        attempts = attempts_of(self.trials, residents=False)
        return sum(not one.is_judged for one in attempts)

    @property
    def finding(self) -> Finding:
        if self.admitted.low > self.settings.stranger_rate:
            return Finding.EXCEEDED
        judged = 1 - self.unjudged / self.admitted.visits
        confirmed = self.admitted.high <= self.settings.stranger_rate * judged
        return Finding.CONFIRMED if confirmed else Finding.UNDECIDED

    def lines(self) -> Iterator[str]:
        plan, settings = self.plan, self.settings
        yield (
            f"{counted(plan.draws, 'household')} of {plan.household:,} with "
            f"{counted(plan.photos_each, 'file')} each, drawn from "
            f"{counted(len(self.corpus.shots), 'file')} of "
            f"{counted(len(self.corpus.album.files), 'person')}. Liveness {settings.liveness}, "
            f"verifier {settings.verifier}."
        )
        yield f"Residents refused: {_in_words(self.refused)}."
        if self.reasons:
            reasons = ", ".join(f"{why} ({count:,})" for why, count in self.reasons.items())
            yield f"Reasons for refusal: {reasons}."
        yield f"Residents let in under the wrong name: {len(self.misnamed):,}{_who(self.misnamed)}."
        yield f"Strangers let in: {_in_words(self.admitted)}{_who(self.intruders)}."
        if self.unjudged:
            yield f"Strangers stopped by a poor picture or liveness, untested: {self.unjudged:,}."
        yield self._finding_in_words()

    def as_json(self) -> dict[str, Any]:
        return {
            "people": len(self.corpus.album.files),
            "files": len(self.corpus.shots),
            "left_out": len(self.corpus.album.left_out),
            "household": self.plan.household,
            "photos_each": self.plan.photos_each,
            "draws": self.plan.draws,
            "seed": self.plan.seed,
            "liveness": self.settings.liveness,
            "verifier": self.settings.verifier,
            "stranger_rate": self.settings.stranger_rate,
            "residents_refused": {"rate": self.refused.share, **self.refused._asdict()},
            "refusal_reasons": self.reasons,
            "wrong_name": len(self.misnamed),
            "strangers_admitted": {"rate": self.admitted.share, **self.admitted._asdict()},
            "strangers_unjudged": self.unjudged,
            "distinct_pairs": rates.distinct_pairs(self.trials),
            "finding": self.finding,
        }

    @cached_property
    def _refusals(self) -> list[Attempt]:
        return list(filter(is_error, attempts_of(self.trials, residents=True)))

    def _finding_in_words(self) -> str:
        rate = self.settings.stranger_rate
        asked = f"the stranger rate of {one_in(rate)}"
        if self.finding is Finding.CONFIRMED:
            return f"These data confirm {asked}."
        if self.finding is Finding.EXCEEDED:
            return f"These data exceed {asked}. Check the labels of those who were let in."
        if 2 * self.unjudged > self.admitted.visits:
            return f"These data say little of {asked}: most strangers were never judged by score."
        if self.admitted.share > rate:
            return (
                f"Strangers got in more often than {asked} allows, though too few people were "
                "involved to rule out chance. Check their labels."
            )
        return (
            f"These data agree with {asked}, but cannot confirm it: that takes at least "
            f"{rates.pairs_to_confirm(rate, self.plan.household):,} distinct pairs of stranger "
            f"and resident, and they hold {rates.distinct_pairs(self.trials):,}."
        )


def _in_words(rate: Rate) -> str:
    return (
        f"{percent(rate.share)} (95% interval {percent(rate.low)} to {percent(rate.high)}); "
        f"{rate.errors:,} of {counted(rate.visits, 'visit')} by {counted(rate.people, 'person')}"
    )


def _who(openings: list[Attempt]) -> str:
    pairs = Counter(f"{one.visitor} as {one.verdict.person}" for one in openings)
    return f" ({listed([pair for pair, _ in pairs.most_common()], 3)})" if pairs else ""
