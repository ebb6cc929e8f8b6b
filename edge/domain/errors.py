"""Errors whose remedy depends on the interface. Each message states only the cause."""

from dataclasses import dataclass
from typing import ClassVar

from edge.system.errors import BundleError, FacelatchError


@dataclass(eq=False)
class DoorError(FacelatchError):
    cause: ClassVar[str]
    """A format string over the error's fields."""

    def __str__(self) -> str:
        return self.cause.format_map(vars(self))


@dataclass(eq=False)
class UnknownPersonError(DoorError):
    cause = "{typed!r} is not known here."
    typed: str


@dataclass(eq=False)
class UnknownGroupError(DoorError):
    cause = "there is no group {typed!r}."
    typed: str


@dataclass(eq=False)
class UnknownAccountError(DoorError):
    cause = "there is no {kind} {typed!r}."
    kind: str
    typed: str


@dataclass(eq=False)
class UnknownRecipientError(DoorError):
    cause = "there is no recipient {typed!r}."
    typed: str


@dataclass(eq=False)
class AmbiguousNameError(DoorError):
    typed: str
    ids: list[str]

    def __str__(self) -> str:
        return f"{self.typed!r} could be {' or '.join(self.ids)}."


@dataclass(eq=False)
class NameTakenError(DoorError):
    cause = "{name} is already here."
    name: str


@dataclass(eq=False)
class UnreadableCardError(DoorError):
    cause = "cannot read the card {typed!r}. Write it like 123:45678, or in hexadecimal."
    typed: str


@dataclass(eq=False)
class CardNotHeldError(DoorError):
    cause = "{name} has no card {card}."
    name: str
    card: str


@dataclass(eq=False)
class NoConsentError(DoorError):
    cause = "there is no record of how {name} agreed to the use of their face."
    name: str


@dataclass(eq=False)
class StaleFormError(DoorError):
    cause = "{subject} was changed since this page was loaded, so nothing was saved."
    subject: str


@dataclass(eq=False)
class UntimelyError(DoorError):
    cause = "that request arrived {how}, and was ignored. If you mean it, ask again."
    how: str = "late"


@dataclass(eq=False)
class RoleTooLowError(DoorError):
    cause = "a {role} may not do that. It needs the role {needed}."
    role: str
    needed: str


class ReleaseForbiddenError(DoorError):
    cause = "that could release the door, and this token has no permission to."


class StorageError(FacelatchError):
    """The disk failed. The message says what became of the request."""


class NotSignedInError(DoorError):
    cause = "you are signed out. Sign in again."


class UnknownDoorError(DoorError):
    cause = "the site has no door {typed!r}."
    typed: str


class NotAHubError(DoorError):
    cause = "this is not the hub of a site."


class KeptAtHubError(DoorError):
    cause = (
        "this door belongs to a site, so that is changed at the hub. Here you can suspend people."
    )


class LockdownError(DoorError):
    cause = "the door is in lockdown."


class NoBundleError(DoorError, BundleError):
    cause = "no bundle is installed."


class NotABackupError(DoorError):
    cause = "that file is no backup."


class NoAnswerError(DoorError):
    cause = "the door did not answer, and may not have done it."


class NotRunningError(DoorError):
    cause = "the door is not running."
