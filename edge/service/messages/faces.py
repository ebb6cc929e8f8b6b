"""Requests about a person's face."""

from typing import Protocol

import msgspec

from edge.domain.edits import Edit
from edge.domain.roles import Role
from edge.service.messages.base import Request
from edge.service.messages.people import Listing


class AddFace(Request, frozen=True):
    """Comes with a zip of photos and clips. It needs their consent."""

    least_role = Role.MANAGER

    name: str
    edit: Edit
    new: bool = False
    despite_likeness: bool = False
    """Save it even if it looks like someone else who is here."""
    despite_difference: bool = False
    """Save it even if it is unlike the face that it replaces."""
    preview: bool = False
    """Save nothing, and answer with the portraits."""
    seen: str | None = None
    namesake: bool = False


class Lookalike(msgspec.Struct, frozen=True):
    name: str
    barred: str | None
    """Whether they are "suspended", "revoked" or "expired"."""

    def __str__(self) -> str:
        if self.barred == "expired":
            return f"{self.name}, whose access has expired"
        return f"{self.name}, who is {self.barred}" if self.barred else self.name


class Enrolled(msgspec.Struct, frozen=True):
    person: Listing | None
    """None if nothing was saved: it was a preview, or no face was usable and beyond doubt."""
    portraits: int
    left_out: dict[str, str]
    """What was wrong with each file that was not used."""
    resembles: list[Lookalike]
    differs: bool
    """The face is unlike the one that it replaces."""
    preview: list[list[bytes]]
    """If asked for: the portraits as JPEG, file by file."""
    waits_at_hub: bool = False
    """At a site's door, a face counts only once it has been approved at the hub."""


class Doubtable(Protocol):
    """A request that saves a face, unless there are doubts."""

    @property
    def despite_likeness(self) -> bool: ...
    @property
    def despite_difference(self) -> bool: ...
    @property
    def preview(self) -> bool: ...


class Doubts(Protocol):
    """The answer to such a request."""

    @property
    def resembles(self) -> list[Lookalike]: ...
    @property
    def differs(self) -> bool: ...


def is_doubted(found: Doubts, request: Doubtable) -> bool:
    """There is a doubt that the request does not override."""
    alike = bool(found.resembles) and not request.despite_likeness
    return alike or (found.differs and not request.despite_difference)


class GetPortraits(Request, frozen=True):
    """The answer is a list of JPEGs."""

    least_role = Role.MANAGER

    name: str


class StartCapture(Request, frozen=True):
    """Guided capture from the door's camera. No face opens the door while it lasts."""

    least_role = Role.MANAGER


class CancelCapture(Request, frozen=True):
    """Its portraits are dropped, and faces open the door again. Harmless if there is none."""

    least_role = Role.MANAGER


class GetCapture(Request, frozen=True):
    """The answer is a `Capture`, or None. One that is done is given only once."""

    least_role = Role.MANAGER
