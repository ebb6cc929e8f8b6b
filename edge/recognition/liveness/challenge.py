"""Challenge and response, for grey pictures, which the texture check cannot judge.

A video has depth too. What it cannot do is wait for a prompt that comes at a random moment.
Pure: time comes in with each call.
"""

import random
from dataclasses import dataclass
from enum import Enum, auto


@dataclass(frozen=True)
class ChallengeLimits:
    """Times are in seconds and angles in radians."""

    stillness: float = 1.0
    """How long the head must have been still, at the least, before a prompt."""
    spread: float = 2.0
    """The prompt comes at a random moment within this much longer."""
    still_angle: float = 0.14
    """A head that moves by less counts as still."""
    reaction: float = 0.15
    """Nobody answers sooner than this."""
    window: float = 1.6
    answer_angle: float = 0.21
    recovery: float = 3.0
    """For so long after an answer, a movement is the head coming back, and no false start."""
    max_answers: int = 3
    memory: float = 600.0


LIMITS = ChallengeLimits()


class Misses:
    """Prompts that went unanswered, by whom the face resembled. Each miss means one more answer in
    a row, or a looped video would only have to go on playing."""

    def __init__(self, limits: ChallengeLimits = LIMITS) -> None:
        self._limits = limits
        self._times: dict[str, list[float]] = {}

    def add(self, person: str, now: float) -> None:
        self._times[person] = [*self._times.get(person, []), now][-self._limits.max_answers :]

    def withdraw(self, person: str) -> None:
        """The latest was no miss after all."""
        self._times[person] = self._times.get(person, [])[:-1]

    def forgive(self, person: str) -> None:
        self._times.pop(person, None)

    def answers_needed(self, person: str, now: float) -> int:
        recent = sum(now - time < self._limits.memory for time in self._times.get(person, []))
        return min(1 + recent, self._limits.max_answers)


class Stage(Enum):
    WAITING = auto()
    """For the head to keep still, and then for the random moment."""
    PROMPTED = auto()
    PASSED = auto()


class Challenge:
    """One per face that resembles a resident."""

    def __init__(
        self,
        person: str,
        misses: Misses,
        now: float,
        chance: random.Random,
        limits: ChallengeLimits = LIMITS,
    ) -> None:
        self.person = person
        self.missed = False
        self._misses = misses
        self._chance = chance
        self._limits = limits
        self._answers = 0
        self._recovered_at = now
        self.stage, self.since, self._due = Stage.WAITING, now, now
        self._wait(now)

    def follow(self, now: float, angle: float | None, *, has_depth: bool) -> None:
        """Call for every frame, with how far the head has moved since `self.since` (None if it
        was lost meanwhile), and whether it has shown depth since then."""
        limits = self._limits
        if self.stage is Stage.WAITING:
            if angle is None or angle > limits.still_angle:
                # If false starts were free, a loop could try until the prompt happened to fit.
                was_ready = now > max(self.since + limits.stillness, self._recovered_at)
                if angle is not None and was_ready:
                    self._miss(now)
                self._wait(now)
            elif now >= self._due:
                self.stage, self.since = Stage.PROMPTED, now + limits.reaction
                self._due = now + limits.window
                self._misses.add(self.person, now)  # until answered, or hiding would dodge it
        elif self.stage is Stage.PROMPTED:
            if now > self._due:
                self._answers, self.missed = 0, True
                self._wait(now)
            elif has_depth and (angle or 0) >= limits.answer_angle:
                self._misses.withdraw(self.person)
                self._answers += 1
                self._recovered_at = now + limits.recovery
                self._wait(now)
                if self._answers >= self._misses.answers_needed(self.person, now):
                    self.stage = Stage.PASSED

    def _miss(self, now: float) -> None:
        self._misses.add(self.person, now)
        self._answers = 0

    def _wait(self, now: float) -> None:
        self.stage, self.since = Stage.WAITING, now
        self._due = now + self._limits.stillness + self._chance.uniform(0, self._limits.spread)
