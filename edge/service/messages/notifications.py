"""Requests about notifications. Wherever one has a recipient's `name`, its id will do."""

from typing import Annotated

import msgspec

from edge.domain.notifications import LONGEST_ADDRESS, MOST_PEOPLE
from edge.service.messages.base import Request

Address = Annotated[str, msgspec.Meta(max_length=LONGEST_ADDRESS)]
People = Annotated[tuple[str, ...], msgspec.Meta(max_length=MOST_PEOPLE)]


class ListRecipients(Request, frozen=True):
    pass


class ChosenPerson(msgspec.Struct, frozen=True):
    id: str
    name: str


class RecipientListing(msgspec.Struct, frozen=True):
    """A recipient of notifications, without its address."""

    id: str
    name: str
    service: str
    webhook: bool
    events: tuple[str, ...]
    people: tuple[ChosenPerson, ...]
    pictures: bool
    failure: str | None
    """Why the last delivery failed. The door is still trying."""


class SavedRecipient(msgspec.Struct, frozen=True):
    recipient: RecipientListing
    secret: str | None
    """A webhook's new signing secret, which is shown only this once."""


class AddRecipient(Request, frozen=True):
    name: str
    address: Address
    """An Apprise URL, or a webhook's http or https address."""
    webhook: bool = False
    events: tuple[str, ...] | None = None
    """From rings, strangers and alarms; by default rings and alarms. For a webhook, kinds of
    journal entry; by default all."""
    people: People = ()
    """Names or ids of those whose arrival is announced."""
    pictures: bool = False


class EditRecipient(Request, frozen=True):
    """What is left out stays as it is."""

    name: str
    new_name: str | None = None
    address: Address | None = None
    events: tuple[str, ...] | None = None
    add_people: People = ()
    remove_people: People = ()
    pictures: bool | None = None
    new_secret: bool = False
    """Replace a webhook's signing secret."""


class RemoveRecipient(Request, frozen=True):
    name: str


class SendTest(Request, frozen=True):
    """Waits until the recipient has taken it, or has failed to."""

    name: str
