"""A face that is added or taught at a site's door goes to the hub, and waits there for approval.
Were it taken at its word, a stolen door could give anyone's access to the thief."""

import secrets

import msgspec

from edge.domain.changes import Actor
from edge.domain.edits import LONGEST_NOTE
from edge.domain.invitations import Invitation, digest_of
from edge.domain.people import Consent, Person, Standing
from edge.domain.site.hub_edits import find_door, hub_of
from edge.domain.teaching import MOST_TAUGHT
from edge.service.context import Caller, Context
from edge.service.messages.site_link import FaceOffer, NextFaceOffer, TakeFaceOffer
from edge.store.portraits import Portraits
from edge.system.errors import FacelatchError


def hold_for_hub(
    door: Context, caller: Caller, person: Person, portraits: Portraits, *, teaches: bool
) -> None:
    """Among the invitations, which forgetting erases. The caller holds the gallery's lock."""
    now = door.clock.time()
    consent = Consent(person.consent.note if person.consent else "", now, str(caller.actor))
    _keep(
        door,
        Invitation(person.id, secrets.token_hex(16), now, now, 0, consent, None, teaches),
        portraits,
    )
    door.note(caller.actor, "face sent to the hub, and waits for approval", person.id)


def next_offer(door: Context, caller: Caller, request: NextFaceOffer) -> FaceOffer | None:
    held = door.gallery.invitations
    with door.gallery.lock:
        if delivered := held.with_digest(request.delivered or ""):
            held.erase([delivered.person_id])
        for each in held.all():
            if each.consent and each.digest not in request.refused:
                portraits = held.portraits(each.person_id)
                return FaceOffer(
                    each.digest, each.person_id, each.consent.note, each.teaches, portraits
                )
    return None


def take_offer(door: Context, caller: Caller, request: TakeFaceOffer) -> None:
    """One for somebody who may not use that door is dropped."""
    offer = msgspec.json.decode(caller.file.read(), type=FaceOffer)
    with door.gallery.lock:
        rules, now = door.rules, door.clock.time()
        sender = find_door(hub_of(rules), request.door_id)
        audience = sender.audience(rules.groups)
        person, digest = rules.people.get(offer.person_id), digest_of(f"{sender.id} {offer.id}")
        if (
            not (person and audience.admit(person, rules.groups))
            or person.standing is Standing.REVOKED
        ):
            return
        last = door.gallery.invitations.of(person.id)
        if last and last.digest == digest:
            return
        if last and last.consent and last.door != sender.name:
            raise FacelatchError("another face for that person waits for approval at the hub.")
        consent = Consent(offer.consent[:LONGEST_NOTE], now, f"the door {sender.name}")
        sent = Invitation(person.id, digest, now, now, 0, consent, sender.name, offer.teaches)
        _keep(door, sent, offer.portraits)
    door.note(Actor(sender.name, "site"), "face sent, and waits for approval", person.id)


def _keep(door: Context, sent: Invitation, portraits: Portraits) -> None:
    """Pictures to teach add to whatever waits. A new face takes its place."""
    store = door.gallery.invitations
    if sent.teaches and (last := store.of(sent.person_id)) and last.consent:
        earlier = store.portraits(sent.person_id)
        portraits = [*earlier, *(file for file in portraits if file not in earlier)]
        sent = msgspec.structs.replace(sent, teaches=last.teaches)
        portraits = portraits[-MOST_TAUGHT:] if last.teaches else portraits[: 4 * MOST_TAUGHT]
    store.put(sent, portraits)
