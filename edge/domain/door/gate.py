"""The access decision: from faces, cards and PINs to grants."""

import math
from collections.abc import Callable
from typing import NamedTuple

from edge.domain.credentials import Factor, Reading
from edge.domain.door.lingering import Lingering
from edge.domain.door.lockout import Lockout
from edge.domain.events import Deny, Prompt, Say, Unlock
from edge.domain.people import Person
from edge.domain.rules import STALE_ROSTER, Rules
from edge.domain.verdict import Reason, Verdict
from edge.system.moment import Moment

MAX_VERDICT_AGE = 1.0
MAX_READING_AGE = 2.0
SECOND_FACTOR_SECONDS = 20.0

STALE = "stale"
AMBIGUOUS = "card or PIN of two people"
ASK_FOR = {
    Factor.FACE: "show your face",
    Factor.CARD: "show your card",
    Factor.PIN: "enter your PIN",
}


class _FirstFactor(NamedTuple):
    person: Person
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
        self._waiting: dict[str, _FirstFactor] = {}
        self._barred: str | None = None
        """The id of the last person whose face the rules refused."""
        self._lockouts = {Factor.CARD: Lockout(), Factor.PIN: Lockout()}
        self.lingering = Lingering()

    def scan(self, until: float) -> None:
        self._scanning_until = max(self._scanning_until, until)
        self._look_again(self._scanning_until)

    def face(self, verdict: Verdict, rules: Rules, now: Moment) -> Unlock | None:
        """The verdict names a face's id."""
        person = rules.people.holder(verdict.nearest or "")
        if verdict.prompt:
            self._say(Prompt(verdict.reason.value, verdict.box))
        elif verdict.nearest and not person:  # the vision process has yet to drop that face
            self._say(Deny(Reason.NO_MATCH.value, box=verdict.box))
        elif not (person and verdict.person):
            self._deny(verdict.reason.value, None, verdict, nearest=person)
        elif not 0 <= now.steady - verdict.seen_at <= MAX_VERDICT_AGE:
            self._deny(STALE, person, verdict)
            self._look_again(self._scanning_until)
        elif self._on_request and verdict.seen_at > self._scanning_until:
            self._deny("scan button not pressed", person, verdict)
        else:
            return self._present(person, Factor.FACE, verdict, rules, now)
        return None

    def credential(self, reading: Reading, rules: Rules, now: Moment) -> Unlock | None:
        if reading.time is not None and now.steady - reading.time > MAX_READING_AGE:
            self._say(Deny(STALE))
            return None
        # What may be either a card or a PIN is a guess at both.
        tried = {Factor.CARD: reading.card, Factor.PIN: reading.pins}
        lockouts = [self._lockouts[factor] for factor, shown in tried.items() if shown]
        if any(lockout.is_paused(now.steady) for lockout in lockouts):
            self._say(Deny(Reason.TOO_MANY_TRIES.value))
            return None
        holders = _holders(reading, rules)
        if len(holders) == 1:
            [(person_id, factor)] = holders.items()
            return self._present(rules.people[person_id], factor, None, rules, now)
        for lockout in lockouts:
            lockout.missed(now.steady)
        self._say(Deny(AMBIGUOUS if holders else _unknown(reading)))
        return None

    def paused(self, now: float) -> list[Factor]:
        return [factor for factor, lockout in self._lockouts.items() if lockout.is_paused(now)]

    def tick(self, now: float) -> None:
        for first in list(self._waiting.values()):
            if now > first.until:
                del self._waiting[first.person.id]
                self._deny(f"{first.shown} without {first.missing}", first.person, first.verdict)

    def rules_changed(self, rules: Rules, now: Moment) -> None:
        if self._barred and not rules.refusal(self._barred, Factor.FACE, now.local):
            self._barred = None
            self._look_again(self._scanning_until)  # they may be standing there, on the phone
        # A card that was shown a moment ago may just have been withdrawn.
        self._waiting = {
            person_id: first
            for person_id, first in self._waiting.items()
            if first.person == rules.people.get(person_id)
        }

    def _present(
        self, person: Person, factor: Factor, verdict: Verdict | None, rules: Rules, now: Moment
    ) -> Unlock | None:
        stale = STALE_ROSTER if rules.is_stale(now) else None
        if refusal := rules.refusal(person.id, factor, now.local) or stale:
            self._barred = person.id if verdict else self._barred
            self._deny(refusal, person, verdict)
            return None
        first = self._waiting.pop(person.id, None)
        how = factor.value
        if missing := person.auth_mode.besides(factor):
            if first is None or first.shown is not missing or now.steady > first.until:
                until = now.steady + SECOND_FACTOR_SECONDS
                self._await(_FirstFactor(person, factor, missing, until, verdict))
                return None
            how, verdict = person.auth_mode.value, verdict or first.verdict
        elif verdict and (objection := self.lingering.objection(person.id, now.steady)):
            self._deny(objection, person, verdict)
            return None
        score, box = (verdict.score, verdict.box) if verdict else (None, None)
        return Unlock(how, person.name, score, box, person_id=person.id)

    def _await(self, first: _FirstFactor) -> None:
        self._waiting[first.person.id] = first
        self._say(Prompt(ASK_FOR[first.missing]))
        if first.missing is Factor.FACE:
            self.scan(first.until)

    def _deny(
        self,
        reason: str,
        person: Person | None,
        verdict: Verdict | None,
        nearest: Person | None = None,
    ) -> None:
        nearest = (nearest or person) if verdict else None
        name, person_id = (person.name, person.id) if person else (None, None)
        nearest_name, nearest_id = (nearest.name, nearest.id) if nearest else (None, None)
        score, box = (verdict.score, verdict.box) if verdict else (None, None)
        by = verdict.check.value if verdict and verdict.check else None
        self._say(Deny(reason, name, nearest_name, score, box, by, person_id, nearest_id))


def _holders(reading: Reading, rules: Rules) -> dict[str, Factor]:
    typed = filter(None, (rules.people.holder(pin.key) for pin in reading.pins))
    holders = {person.id: Factor.PIN for person in typed}
    if card := reading.card:
        for person in rules.people.holders(card):
            if any(own.matches(card) for own in person.cards):
                holders[person.id] = Factor.CARD
    return holders


def _unknown(reading: Reading) -> str:
    if reading.may_be_pin:
        return "unknown card or PIN"
    return f"unknown card {reading.card.number}" if reading.card else "wrong PIN"
