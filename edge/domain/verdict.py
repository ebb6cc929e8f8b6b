"""What the vision process says of a visit. Free of numpy, for the control process's sake."""

from enum import StrEnum

import msgspec


class Reason(StrEnum):
    MATCH = "match"
    NO_MATCH = "no match"
    SPOOF = "spoof"
    NO_COLOUR = "no colour"
    TURN_HEAD = "turn your head"
    HOLD_STILL = "hold still"
    MISSED_PROMPT = "missed the prompt"
    TOO_MANY_TRIES = "too many tries"
    ALREADY_OPENED = "already opened"
    NO_FACE = "no face"
    TOO_FAR = "come closer"
    TOO_NEAR = "step back"
    OUTSIDE_ZONE = "outside the zone"
    TURNED_AWAY = "face the camera"
    TOO_DARK = "too dark"
    BLURRED = "too blurred"
    COVERED = "uncover your face"
    UPTURNED = "not upright"
    TOO_BRIEF = "too brief"
    UNREADABLE = "unreadable"


MISMATCHES = (Reason.NO_MATCH, Reason.COVERED, Reason.BLURRED, Reason.TOO_DARK)
"""With a score and no `Check`, these say that a face was compared and not recognised."""


class Check(StrEnum):
    """The parts of presentation attack detection, as the journal names them."""

    TEXTURE = "texture check"
    DEPTH = "depth check"
    CHALLENGE = "night prompt"


class Verdict(msgspec.Struct, frozen=True):
    reason: Reason
    seen_at: float
    """The time of the newest frame behind this verdict."""
    nearest: str | None = None
    score: float | None = None
    box: tuple[int, int, int, int] | None = None
    """Left, top, width and height of the face in the frame."""
    prompt: bool = False
    """Advice for the visitor, and no refusal yet."""
    picture: bytes | None = None
    """A JPEG of the face alone, if it was compared with anyone's."""
    check: Check | None = None
    """Which liveness check refused."""

    @property
    def person(self) -> str | None:
        """Whom the door may open for."""
        return self.nearest if self.reason is Reason.MATCH else None
