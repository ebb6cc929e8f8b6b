"""Requests that take a card from the door's reader."""

from typing import Annotated

import msgspec

from edge.domain.edits import Edit
from edge.domain.roles import Role
from edge.service.messages.base import CHANGE_SECONDS, Request

CARD_SECONDS = 25  # less than a client waits, so no card is given after it has given up


class ReadCard(Request, frozen=True, kw_only=True):
    """Wait for the next card at the reader, which opens nothing. The answer is its number."""

    least_role = Role.MANAGER

    seconds: Annotated[float, msgspec.Meta(gt=0, le=CARD_SECONDS)] = CARD_SECONDS

    @property
    def lifetime(self) -> float | None:
        return CHANGE_SECONDS


class AddCardFromReader(ReadCard, frozen=True):
    """The same, and give it to someone, together with `edit`."""

    name: str
    edit: Edit = Edit()
    new: bool = False
    seen: str | None = None
    namesake: bool = False


class CancelCardWait(Request, frozen=True):
    least_role = Role.MANAGER
