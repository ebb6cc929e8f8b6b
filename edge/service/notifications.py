"""Listing, adding, changing, testing and removing the recipients of notifications."""

import base64
import os
import re
from collections.abc import Iterable

from msgspec.structs import replace

from edge.domain.errors import UnknownRecipientError
from edge.domain.names import clean_name, folded
from edge.domain.notifications import (
    MOST_PEOPLE,
    MOST_RECIPIENTS,
    TOPICS,
    USUAL_TOPICS,
    Recipient,
)
from edge.domain.rules import Rules
from edge.service.context import Caller, Context
from edge.service.messages.notifications import (
    AddRecipient,
    ChosenPerson,
    EditRecipient,
    ListRecipients,
    RecipientListing,
    RemoveRecipient,
    SavedRecipient,
    SendTest,
)
from edge.service.messages.sending import CallWebhook, CheckAddress, Job, SendMessage
from edge.service.sender import DeliveryError
from edge.store.entries import KINDS
from edge.store.recipients import read_recipients, write_recipients
from edge.system.errors import FacelatchError

_SECRET_BYTES = 32
_URL = re.compile(r"[a-z0-9]{1,32}://.*", re.IGNORECASE | re.ASCII)


def list_recipients(
    door: Context, caller: Caller, request: ListRecipients
) -> list[RecipientListing]:
    return [_listing(door, each) for each in read_recipients(door.places.state)]


def add(door: Context, caller: Caller, request: AddRecipient) -> SavedRecipient:
    usual = KINDS if request.webhook else USUAL_TOPICS
    draft = Recipient(
        id=f"n-{os.urandom(3).hex()}",
        name=clean_name(request.name),
        service="",
        address=request.address.strip(),
        secret=os.urandom(_SECRET_BYTES) if request.webhook else None,
        events=usual if request.events is None else request.events,
        people=_ids(door, request.people),
        pictures=request.pictures,
    )
    _check(draft, read_recipients(door.places.state))
    new = replace(draft, service=_service_at(door, draft.address, request.webhook))
    door.writer.flush()
    if ends := door.journal.ends():
        new = replace(new, since=ends[1])
    with door.outbox.editing:
        others = read_recipients(door.places.state)
        _check(new, others)
        _save(door, caller, [*others, new], f"notifications added: {_described(new)}")
    return SavedRecipient(_listing(door, new), _shown_secret(new))


def edit(door: Context, caller: Caller, request: EditRecipient) -> SavedRecipient:
    target = _find(read_recipients(door.places.state), request.name)
    if request.new_secret and not target.is_webhook:
        raise FacelatchError("only a webhook has a signing secret.")
    address = None if request.address is None else request.address.strip()
    service = None if address is None else _service_at(door, address, target.is_webhook)
    joining, leaving = _ids(door, request.add_people), _ids(door, request.remove_people)
    with door.outbox.editing:
        everyone = read_recipients(door.places.state)
        old = _find(everyone, target.id)
        people = dict.fromkeys((*old.people, *joining))
        new = replace(
            old,
            name=old.name if request.new_name is None else clean_name(request.new_name),
            service=service or old.service,
            address=address or old.address,
            secret=os.urandom(_SECRET_BYTES) if request.new_secret else old.secret,
            events=old.events if request.events is None else request.events,
            people=tuple(p for p in people if p in door.rules.people and p not in leaving),
            pictures=old.pictures if request.pictures is None else request.pictures,
        )
        _check(new, [each for each in everyone if each is not old])
        renewed = ("; new address" if address else "") + "; new secret" * request.new_secret
        action = f"notifications changed: {_described(new)}{renewed}"
        _save(door, caller, [new if each is old else each for each in everyone], action)
    return SavedRecipient(_listing(door, new), _shown_secret(new) if request.new_secret else None)


def remove(door: Context, caller: Caller, request: RemoveRecipient) -> None:
    with door.outbox.editing:
        everyone = read_recipients(door.places.state)
        old = _find(everyone, request.name)
        everyone.remove(old)
        _save(door, caller, everyone, f"notifications removed: {old.label}")


def send_test(door: Context, caller: Caller, request: SendTest) -> None:
    recipient, now = _find(read_recipients(door.places.state), request.name), door.clock.time()
    job: Job = SendMessage(recipient.address, [], now, door.time_zone)
    if recipient.secret:
        key = f"{recipient.id}_test_{os.urandom(6).hex()}"
        job = CallWebhook(recipient.address, recipient.secret, key, None, now)
    try:
        door.outbox.sender.call(job)
    except DeliveryError as error:
        raise DeliveryError(
            f"the test to {recipient.name!r} ({recipient.service}) failed: {error}"
        ) from None
    if route := door.outbox.routes.get(recipient.id):
        route.retry_now()


def _find(recipients: Iterable[Recipient], typed: str) -> Recipient:
    for recipient in recipients:
        if typed == recipient.id or folded(typed) == folded(recipient.name):
            return recipient
    raise UnknownRecipientError(typed)


def _ids(door: Context, typed: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(door.rules.people.find(each).id for each in typed))


def _check(new: Recipient, others: list[Recipient]) -> None:
    known = KINDS if new.is_webhook else TOPICS
    if "://" in new.name:
        raise FacelatchError("that name looks like an address. Give a name such as 'phone'.")
    if any(folded(new.name) in (folded(each.name), each.id) for each in others):
        raise FacelatchError(f"there is a recipient {new.name!r} already. Choose another name.")
    if len(others) >= MOST_RECIPIENTS:
        raise FacelatchError(f"a door has at most {MOST_RECIPIENTS} recipients. Remove one first.")
    if unknown := set(new.events) - set(known):
        choices = ", ".join(known)
        raise FacelatchError(f"no event is called {min(unknown)!r}. Choose from {choices}.")
    if new.is_webhook and new.people:
        raise FacelatchError("a webhook gets everyone's entries, so choose no people for it.")
    if len(new.people) > MOST_PEOPLE:
        raise FacelatchError(f"choose at most {MOST_PEOPLE} people for one recipient.")


def _service_at(door: Context, address: str, webhook: bool) -> str:
    if not (_URL.fullmatch(address) and address.isprintable()):
        example = "https://example.org/hook" if webhook else "ntfy://TOPIC"
        raise FacelatchError(f"the address must be one URL on one line, such as {example}.")
    return door.outbox.sender.call(CheckAddress(address, webhook))


def _save(door: Context, caller: Caller, recipients: list[Recipient], action: str) -> None:
    def write(rules: Rules) -> Rules:
        """As an edit of the rules that changes none, so that the audit trail has it."""
        write_recipients(door.places.state, recipients)
        door.outbox.adopt(recipients)
        door.outbox.edited.set()
        return rules

    door.commit(caller.actor, action, write)


def _described(recipient: Recipient) -> str:
    parts = [
        recipient.label,
        " ".join(dict.fromkeys(recipient.events)),
        recipient.people and f"arrivals of {len(recipient.people)}",
        "with pictures" if recipient.pictures else "no pictures",
    ]
    return "; ".join(part for part in parts if part)


def _shown_secret(recipient: Recipient) -> str | None:
    """As the Standard Webhooks libraries take it."""
    return f"whsec_{base64.b64encode(recipient.secret).decode()}" if recipient.secret else None


def _listing(door: Context, recipient: Recipient) -> RecipientListing:
    people, route = door.rules.people, door.outbox.routes.get(recipient.id)
    return RecipientListing(
        recipient.id,
        recipient.name,
        recipient.service,
        recipient.is_webhook,
        recipient.events,
        tuple(ChosenPerson(key, people[key].name) for key in recipient.people if key in people),
        recipient.pictures,
        route.failure if route else None,
    )
