"""What the door reports, and how each report reads."""

from collections.abc import Callable

import msgspec

from edge.domain.bolt import BoltState
from edge.domain.rules import Mode
from edge.domain.verdict import MISMATCHES
from edge.system.settings.faces import Liveness

Box = tuple[int, int, int, int]

EXIT, FIRE, HOLD, COMMAND = "exit button", "fire alarm", "hold open", "command"
PULSE_ENDED = "pulse ended"


class _Event(msgspec.Struct, frozen=True, tag_field="event", tag=str.lower):
    """Its class name is the `event` field of the JSON line."""

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)


class Ready(_Event, frozen=True):
    camera: str
    people: int
    liveness: Liveness
    mock_gpio: bool
    smart_lock: bool = False

    def __str__(self) -> str:
        people = "1 person" if self.people == 1 else f"{self.people} people"
        pins = "mock pins" if self.mock_gpio else "real pins"
        lock = "a smart lock" if self.smart_lock else pins
        return f"watching {self.camera} for {people}, liveness {self.liveness}, {lock}"


class Unlock(_Event, frozen=True):
    reason: str
    """What was shown, such as "face+card", or what else released the lock."""
    person: str | None = None
    score: float | None = None
    box: Box | None = None
    by: str | None = None
    person_id: str | None = None

    def __str__(self) -> str:
        who = f"{self.person}, by " if self.person else ""
        return who + self.reason + _note("score {:.2f}", self.score) + _note("{}", self.by)


class Lock(_Event, frozen=True):
    reason: str

    def __str__(self) -> str:
        return self.reason


class Deny(_Event, frozen=True):
    reason: str
    person: str | None = None
    """Who it was, if it is the rules that refuse."""
    nearest: str | None = None
    score: float | None = None
    box: Box | None = None
    by: str | None = None
    person_id: str | None = None
    nearest_id: str | None = None

    def __str__(self) -> str:
        who = f"{self.person}: " if self.person else ""
        nearest = f", nearest {self.nearest}" if self.nearest and not who else ""
        notes = _note("score {:.2f}", self.score) + _note("{}", self.by)
        return who + self.reason + nearest + notes


class Prompt(_Event, frozen=True):
    reason: str
    box: Box | None = None

    def __str__(self) -> str:
        return self.reason


class Fault(_Event, frozen=True):
    cause: str

    def __str__(self) -> str:
        return self.cause


class Alarm(_Event, frozen=True):
    alarm: str
    cause: str

    def __str__(self) -> str:
        return f"{self.alarm}: {self.cause}"


class Clear(_Event, frozen=True):
    alarm: str

    def __str__(self) -> str:
        return self.alarm


class Door(_Event, frozen=True):
    open: bool

    def __str__(self) -> str:
        return "opened" if self.open else "closed"


class Bolt(_Event, frozen=True):
    """What a smart lock says of itself."""

    state: BoltState
    by_hand: bool = False

    def __str__(self) -> str:
        return f"{self.state} by hand" if self.by_hand else self.state.value


class Doorbell(_Event, frozen=True):
    def __str__(self) -> str:
        return "rung"


class NewMode(_Event, frozen=True, tag="mode"):
    mode: Mode

    def __str__(self) -> str:
        return self.mode.value


class Change(_Event, frozen=True):
    """Something that the owner did. Only `person` may hold a name, so that it can be erased."""

    reason: str
    by: str
    person: str | None = None
    person_id: str | None = None

    def __str__(self) -> str:
        return (f"{self.person}: " if self.person else "") + self.reason + _note("{}", self.by)


Event = (
    Ready
    | Unlock
    | Lock
    | Deny
    | Prompt
    | Fault
    | Alarm
    | Clear
    | Door
    | Bolt
    | Doorbell
    | NewMode
    | Change
)
Say = Callable[[Event], None]


def is_stranger(event: Event) -> bool:
    """A face that was compared with everyone's and not recognised. A fake, a refused resident and
    an unknown card are not strangers."""
    if not isinstance(event, Deny) or event.person or event.by:
        return False
    return event.reason in MISMATCHES and event.score is not None


def _note(form: str, value: object) -> str:
    return "" if value is None else f" ({form.format(value)})"
