"""What the door reports, and how each report reads."""

import msgspec

from edge.visit.policy import Liveness

Box = tuple[int, int, int, int]


class _Event(msgspec.Struct, frozen=True, tag_field="event", tag=str.lower):
    """Its class name is the `event` field of the JSON line."""


class Ready(_Event, frozen=True):
    camera: str
    people: int
    liveness: Liveness
    mock_gpio: bool

    def __str__(self) -> str:
        people = "1 person" if self.people == 1 else f"{self.people} people"
        pins = "mock" if self.mock_gpio else "real"
        return f"watching {self.camera} for {people}, liveness {self.liveness}, {pins} pins"


class Unlock(_Event, frozen=True):
    person: str
    score: float | None
    box: Box | None

    def __str__(self) -> str:
        return self.person + _score_note(self.score)


class Lock(_Event, frozen=True):
    def __str__(self) -> str:
        return "the door is locked"


class Deny(_Event, frozen=True):
    reason: str
    nearest: str | None
    score: float | None
    box: Box | None

    def __str__(self) -> str:
        nearest = f", nearest {self.nearest}" if self.nearest else ""
        return self.reason + nearest + _score_note(self.score)


class Prompt(_Event, frozen=True):
    reason: str
    box: Box | None

    def __str__(self) -> str:
        return self.reason


class Fault(_Event, frozen=True):
    cause: str

    def __str__(self) -> str:
        return self.cause


Action = Unlock | Lock | Deny | Prompt
Event = Ready | Action | Fault


def _score_note(score: float | None) -> str:
    return "" if score is None else f" (score {score:.2f})"
