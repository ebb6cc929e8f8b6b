"""Requests that add pictures to a face, and take them away again."""

import msgspec

from edge.domain.roles import Role
from edge.domain.verdict import MISMATCHES
from edge.service.messages.base import CHANGE_SECONDS, Request
from edge.service.messages.faces import Lookalike
from edge.store.entries import Entry, Id


def may_be_taught(entry: Entry) -> bool:
    """It is a face that was compared and not recognised. Its picture may be gone, or unfit."""
    is_mismatch = entry.event == "deny" and entry.reason in MISMATCHES and entry.score is not None
    return is_mismatch and not (entry.person or entry.by or entry.door)


class ListRefusals(Request, frozen=True):
    """The answer is a list of the latest journal entries that can be taught, newest first."""

    least_role = Role.MANAGER


class GetRefusal(Request, frozen=True):
    """It fails, with the reason, unless that journal entry can be taught."""

    least_role = Role.MANAGER

    entry: Id


class Refusal(msgspec.Struct, frozen=True):
    time: float
    picture: bytes
    """A JPEG."""
    nearest_id: str | None


class Teach(Request, frozen=True):
    """Add a refusal's picture to someone's face. With no `entry`, it comes with a zip of photos."""

    least_role = Role.MANAGER

    name: str
    entry: Id | None = None
    despite_likeness: bool = False
    """Teach it even if it is more like someone else."""
    despite_difference: bool = False
    """Teach it even if it is unlike this person."""
    preview: bool = False
    """Save nothing."""

    @property
    def lifetime(self) -> float | None:
        return None if self.entry is None else CHANGE_SECONDS


class Teaching(msgspec.Struct, frozen=True):
    person_id: str
    name: str
    saved: bool
    """Not after a preview, a doubt that was not overridden, or with no usable picture."""
    pictures: list[bytes]
    """The portraits that were taught, or would be, as JPEG."""
    left_out: dict[str, str]
    """What was wrong with each file that was not used."""
    resembles: list[Lookalike]
    differs: bool
    waits_at_hub: bool = False
    """As in `Enrolled`."""


class ListTaught(Request, frozen=True):
    """The answer is a list of `TaughtPicture`, newest first."""

    least_role = Role.MANAGER

    name: str


class TaughtPicture(msgspec.Struct, frozen=True):
    source: str
    time: float
    picture: bytes
    """A JPEG."""


class UndoTeaching(Request, frozen=True):
    """Take away the pictures from this entry or these sources, or else the latest teaching's.
    The answer is how many there were."""

    least_role = Role.MANAGER

    name: str
    entry: Id | None = None
    sources: tuple[str, ...] = ()
