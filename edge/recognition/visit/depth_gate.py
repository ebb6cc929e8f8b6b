"""The last condition of an opening: this very person has shown depth, and at night on cue."""

import math
import random

from edge.domain.verdict import Check, Reason
from edge.recognition.detection.track import Track
from edge.recognition.liveness.challenge import Challenge, Misses, Stage
from edge.recognition.liveness.depth import DepthCheck
from edge.recognition.liveness.movement import Movement
from edge.recognition.scoring.levels import Levels
from edge.recognition.visit.evidence import SUPPORT, Look
from edge.recognition.visit.judge import Judge

PROOF_SECONDS = 5.0
"""How long a movement counts. It covers the last steps to the door."""

_REPEAT_SECONDS = 0.2  # a still face gives repeated pictures, and must not seem lost
_GRACE_SECONDS = 0.5  # most people move by themselves, and need no prompt
_PROMPT_SECONDS = 4.0
_WANTED_SECONDS = 3.0
_PROMPTS = {Stage.WAITING: Reason.HOLD_STILL, Stage.PROMPTED: Reason.TURN_HEAD}


class DepthGate:
    """One per track, from its first frame, however far away that is."""

    def __init__(self, judge: Judge, misses: Misses, chance: random.Random) -> None:
        self._judge = judge
        self._misses = misses
        self._chance = chance
        self._depth = DepthCheck()
        self._movement: Movement | None = None
        self._challenge: Challenge | None = None
        self._followed_at = self._moved_at = self._wanted_at = -math.inf
        self._prompt_at = math.inf
        self._announced: Stage | None = None
        self.has_news = False
        """Whether `objection` may now answer differently."""

    def follow(self, track: Track) -> Reason | None:
        """Call for every frame that shows the face. Gives the prompt that is due, if any."""
        now = track.frame.time
        if track.is_new or now - self._followed_at >= _REPEAT_SECONDS:
            self._followed_at = now
            movement = self._depth.follow(track.frame, track.face)
            # The answer stays the proof, or a stranger could answer and then raise a video.
            if movement and not (self._challenge and self._challenge.stage is Stage.PASSED):
                self._movement, self._moved_at = movement, now
                self.has_news |= self._challenge is None
        if now - self._wanted_at > _WANTED_SECONDS:
            self._stop_asking()
            return None
        if self._challenge:
            return self._follow_challenge(self._challenge, now)
        if now < self._prompt_at or self.has_news:
            return None
        self._prompt_at = now + _PROMPT_SECONDS
        return Reason.TURN_HEAD

    def objection(self, person: int, look: Look) -> tuple[Reason, Check] | None:
        """For a face that matches `person` and has passed every other check."""
        now = look.time
        self.has_news, self._wanted_at = False, now
        if look.in_grey:
            reason = self._night_objection(person, look)
            return (reason, Check.CHALLENGE) if reason else None
        self._challenge = self._announced = None
        if not self._judge.mode.needs_depth or self._moved(person, look):
            return None
        if self._prompt_at == math.inf:
            self._prompt_at = now + _GRACE_SECONDS
        return Reason.TURN_HEAD, Check.DEPTH

    def _night_objection(self, person: int, look: Look) -> Reason | None:
        name, challenge = self._judge.manifest.people[person], self._challenge
        if challenge and challenge.person == name:
            if challenge.stage is not Stage.PASSED:
                return Reason.MISSED_PROMPT if challenge.missed else Reason.TURN_HEAD
            if self._moved(person, look):
                self._misses.forgive(name)
                self._stop_asking()
                return None
        self._stop_asking()
        self._challenge = Challenge(name, self._misses, look.time, self._chance)
        return Reason.TURN_HEAD

    def _follow_challenge(self, challenge: Challenge, now: float) -> Reason | None:
        angle = self._depth.angle_since(challenge.since)
        # A movement is proven again and again for seconds after it has ended.
        has_depth = self._movement is not None and self._movement.ended > challenge.since
        challenge.follow(now, angle, has_depth=has_depth)
        if challenge.stage is self._announced:
            return None
        self._announced = challenge.stage
        self.has_news = challenge.stage is Stage.PASSED
        return _PROMPTS.get(challenge.stage)

    def _stop_asking(self) -> None:
        self._challenge, self._announced, self._prompt_at = None, None, math.inf

    def _moved(self, person: int, latest: Look) -> bool:
        """The movement's own frames must show this person, or a stranger could move and then raise
        a photo. One must pass the texture check, or a video could lend its depth to a print."""
        if self._movement is None or latest.time - self._moved_at > PROOF_SECONDS:
            return False
        movement, self._movement = self._movement, None
        examined = [self._judge.examine(*sighting) for sighting in movement.sightings]
        looks = [look for look in examined if isinstance(look, Look)]
        alike = self._judge.manifest.threshold - SUPPORT
        same = Levels.of(self._judge.matcher.encoder).same_visitor
        if not all(
            look.scores[person] >= alike and look.signature @ latest.signature >= same
            for look in looks
        ):
            self._depth = DepthCheck()  # or this face would be measured against the other's
            return False
        return len(looks) == len(examined) and any(
            not look.objection and (latest.in_grey or not look.in_grey) for look in looks
        )
