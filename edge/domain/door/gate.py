"""From faces, cards and PINs to grants."""

import math
from collections.abc import Callable
from typing import NamedTuple

from edge.domain.credentials import CardOrPin
from edge.domain.door.lingering import Lingering
from edge.domain.door.lockout import Guessing
from edge.domain.events import Deny, Prompt, Say, Unlock
from edge.domain.rules import Factor, Rules
from edge.domain.verdict import Reason, Verdict
from edge.system.moment import Moment

MAX_VERDICT_AGE = 1.0
SECOND_FACTOR_SECONDS = 20.0

STALE = "stale"
AMBIGUOUS = "card or PIN of two people"
ASK_FOR = {
    Factor.FACE: "show your face",
    Factor.CARD: "show your card",
    Factor.PIN: "enter your PIN",
}


class _Half(NamedTuple):
    shown: Factor
    missing: Factor
    until: float
    verdict: Verdict | None


class Gate:
    def __init__(self, say: Say, look_again: Callable[[float], None], *, on_request: bool) -> None:
        """`look_again` has the faces in view judged afresh, up to the given time."""
        self._say = say
        self._look_again = look_again
        self._on_request = on_request
        self._scanning_until = -math.inf
        self._halves: dict[str, _Half] = {}
        self._barred: str | None = None
        """The last face that the rules refused."""
        self._guessing = {Factor.CARD: Guessing(), Factor.PIN: Guessing()}
        self.lingering = Lingering()

    def scan(self, until: float) -> None:
        self._scanning_until = max(self._scanning_until, until)
        self._look_again(self._scanning_until)

    def face(self, verdict: Verdict, rules: Rules, now: Moment) -> Unlock | None:
        name = verdict.person
        if verdict.prompt:
            self._say(Prompt(verdict.reason.value, verdict.box))
        elif name is None:
            self._deny(verdict.reason.value, None, verdict)
        elif not 0 <= now.steady - verdict.seen_at <= MAX_VERDICT_AGE:
            self._deny(STALE, name, verdict)
            self._look_again(self._scanning_until)
        elif self._on_request and verdict.seen_at > self._scanning_until:
            self._deny("scan button not pressed", name, verdict)
        else:
            return self._present(name, Factor.FACE, verdict, rules, now)
        return None

    def credential(self, shown: str | bytes, rules: Rules, now: Moment) -> Unlock | None:
        """A card's number, or a PIN's hash."""
        readings: dict[str | bytes, Factor] = {}
        if isinstance(shown, CardOrPin):
            readings = dict.fromkeys(shown.pin_hashes, Factor.PIN)
        readings[shown] = Factor.CARD if isinstance(shown, str) else Factor.PIN
        # What may be either is a guess at both.
        limits = [self._guessing[factor] for factor in set(readings.values())]
        if any(limit.is_paused(now.steady) for limit in limits):
            self._deny(Reason.TOO_MANY_TRIES.value, None, None)
            return None
        holders = {name: f for reading, f in readings.items() if (name := rules.holder(reading))}
        if len(holders) == 1:
            [(name, factor)] = holders.items()
            return self._present(name, factor, None, rules, now)
        for limit in limits:
            limit.missed(now.steady)
        self._deny(AMBIGUOUS if holders else _unknown(shown), None, None)
        return None

    def paused(self, now: float) -> list[Factor]:
        return [factor for factor, guessing in self._guessing.items() if guessing.is_paused(now)]

    def tick(self, now: float) -> None:
        for name, half in list(self._halves.items()):
            if now > half.until:
                del self._halves[name]
                self._deny(f"{half.shown} without {half.missing}", name, half.verdict)

    def rules_changed(self, old: Rules, new: Rules, now: Moment) -> None:
        if self._barred and not new.refusal(self._barred, Factor.FACE, now.local):
            self._barred = None
            self._look_again(self._scanning_until)  # they may be standing there, on the phone
        # A card that was shown a moment ago may just have been withdrawn.
        self._halves = {
            name: half
            for name, half in self._halves.items()
            if old.people.get(name) == new.people.get(name)
        }

    def _present(
        self, name: str, factor: Factor, verdict: Verdict | None, rules: Rules, now: Moment
    ) -> Unlock | None:
        if refusal := rules.refusal(name, factor, now.local):
            self._barred = name if verdict else self._barred
            self._deny(refusal, name, verdict)
            return None
        entry = rules.people[name].entry
        half = self._halves.pop(name, None)
        how = factor.value
        if missing := entry.besides(factor):
            if half is None or half.shown is not missing or now.steady > half.until:
                until = now.steady + SECOND_FACTOR_SECONDS
                self._await(name, _Half(factor, missing, until, verdict))
                return None
            how, verdict = entry.value, verdict or half.verdict
        elif verdict and (objection := self.lingering.objection(name, now.steady)):
            self._deny(objection, name, verdict)
            return None
        return Unlock(how, name, verdict.score, verdict.box) if verdict else Unlock(how, name)

    def _await(self, name: str, half: _Half) -> None:
        self._halves[name] = half
        self._say(Prompt(ASK_FOR[half.missing]))
        if half.missing is Factor.FACE:
            self.scan(half.until)

    def _deny(self, reason: str, name: str | None, verdict: Verdict | None) -> None:
        face = (verdict.nearest, verdict.score, verdict.box) if verdict else (None, None, None)
        self._say(Deny(reason, name, *face))


def _unknown(shown: str | bytes) -> str:
    if isinstance(shown, CardOrPin):
        return "unknown card or PIN"
    return f"unknown card {shown}" if isinstance(shown, str) else "wrong PIN"
