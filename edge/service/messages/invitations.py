"""Requests about invitations: an administrator's, and the two that a guest may make."""

from typing import Annotated

import msgspec

from edge.domain.invitations import State
from edge.domain.people import Consent
from edge.domain.roles import Role
from edge.service.messages.base import CHANGE_SECONDS, Request

JOIN_PATH = "/join"
Secret = Annotated[str, msgspec.Meta(max_length=100)]


class Invite(Request, frozen=True):
    """Make a link with which someone sends their own face. It replaces their last one."""

    least_role = Role.MANAGER

    name: str
    new: bool = False
    """Add them first, with no way in."""
    namesake: bool = False
    until: Annotated[str, msgspec.Meta(min_length=1)] = "+7d"
    """When the link expires: a date, or a span from now."""

    @property
    def lifetime(self) -> float | None:
        return CHANGE_SECONDS


class InvitationListing(msgspec.Struct, frozen=True):
    person_id: str
    name: str
    state: State
    expires: float
    tries_left: int
    sent: float | None
    """When they sent their face."""
    has_face: bool
    """Approval would replace the one that they have now."""
    door: str | None = None
    """The site's door at which it was taken, if no link brought it."""
    teaches: bool = False
    """Approval would add it to their face."""


class IssuedInvitation(msgspec.Struct, frozen=True):
    invitation: InvitationListing
    path: str
    """The link is the page's address with this. The door cannot show it again."""


class ListInvitations(Request, frozen=True):
    """The answer is a list of `InvitationListing`: faces that wait, and then the newest."""

    least_role = Role.MANAGER

    only_waiting: bool = False


class RevokeInvitation(Request, frozen=True):
    """End someone's link, or decline and erase the face that they have sent with it."""

    least_role = Role.MANAGER

    name: str


class GetSentFace(Request, frozen=True):
    least_role = Role.MANAGER

    name: str


class SentFace(msgspec.Struct, frozen=True):
    invitation: InvitationListing
    consent: Consent
    portraits: list[bytes]
    """JPEGs."""


class ApproveFace(Request, frozen=True):
    """The face that they have sent becomes theirs. The answer is an `Enrolled`."""

    least_role = Role.MANAGER

    name: str
    sent: float | None = None
    """That of the face which the approver saw. If another waits now, nothing changes."""
    despite_likeness: bool = False
    despite_difference: bool = False
    preview: bool = False

    @property
    def lifetime(self) -> float | None:
        return CHANGE_SECONDS


class OpenInvitation(Request, frozen=True):
    """It fails unless the link is good. It changes nothing."""

    least_role = None

    secret: Secret


class Welcome(msgspec.Struct, frozen=True):
    name: str
    terms: list[str]


class AnswerInvitation(Request, frozen=True):
    """Comes with a zip of photos."""

    least_role = None

    secret: Secret
    agreed: bool


class Receipt(msgspec.Struct, frozen=True):
    """It is the same whoever else is enrolled."""

    accepted: bool
    left_out: dict[str, str]
    tries_left: int
