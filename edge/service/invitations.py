"""Inviting a member to send their own face, taking it from them, and approving it.

Every change to an invitation is made under the gallery's lock, so a link is good only once.
"""

from io import BytesIO

from msgspec.structs import replace

from edge.domain import edits
from edge.domain.changes import Actor
from edge.domain.dates import absolute, instants, parse_local
from edge.domain.edits import Edit
from edge.domain.errors import KeptAtHubError, NoBundleError
from edge.domain.events import Fault
from edge.domain.invitations import (
    AGREED_BY,
    FEWEST_PHOTOS,
    LONGEST_DAYS,
    MOST_BYTES,
    MOST_TRIES,
    GuestError,
    Invitation,
    State,
    digest_of,
    new_secret,
    terms,
)
from edge.domain.people import Consent, Person, Standing
from edge.domain.rules import Rules
from edge.domain.teaching import source_of_file
from edge.service.context import Caller, Context
from edge.service.enrolment import save_face, spooled_photos
from edge.service.face_jobs import Offer
from edge.service.listings import listings
from edge.service.messages.faces import Enrolled
from edge.service.messages.invitations import (
    JOIN_PATH,
    AnswerInvitation,
    ApproveFace,
    GetSentFace,
    InvitationListing,
    Invite,
    IssuedInvitation,
    ListInvitations,
    OpenInvitation,
    Receipt,
    RevokeInvitation,
    SentFace,
    Welcome,
)
from edge.service.messages.people import EditPerson
from edge.service.people import PlannedEdit, plan_edit
from edge.service.teaching import save_teaching
from edge.store.portraits import Portraits
from edge.system.errors import FacelatchError
from edge.system.private import scratch_folder


def invite(door: Context, caller: Caller, request: Invite) -> IssuedInvitation:
    if door.rules.membership:
        raise KeptAtHubError
    expires, secret = _expiry(door, request.until), new_secret()
    if door.gallery.manifest() is None:
        raise NoBundleError
    with door.gallery.lock:
        asked = EditPerson(request.name, Edit(), request.new, namesake=request.namesake)
        edit = plan_edit(door, caller, asked)
        person = edit.apply(door.rules).people[edit.person_id]
        if person.is_code:  # it would leave the list, and the face that waited would stay behind
            raise FacelatchError(f"{person.name} is only a code. Invite them as someone new.")
        if person.standing is Standing.REVOKED:
            raise FacelatchError(f"the access of {person.name} is revoked. Allow them first.")
        if (last := door.gallery.invitations.of(person.id)) and last.consent:
            raise FacelatchError(f"a face from {person.name} waits. Approve or decline it first.")
        invitation = Invitation(person.id, digest_of(secret), door.clock.time(), expires)
        door.gallery.invitations.put(invitation)  # it counts only once the rules hold them
        _record(door, caller, "added, invited" if request.new else "invited", edit)
    return IssuedInvitation(_listing(door, invitation, person), f"{JOIN_PATH}#{secret}")


def list_invitations(
    door: Context, caller: Caller, request: ListInvitations
) -> list[InvitationListing]:
    people = door.rules.people
    found = [
        each for each in door.gallery.invitations.all() if each.consent or not request.only_waiting
    ]
    found.sort(key=lambda each: (not each.consent, -each.made))
    return [_listing(door, i, people[i.person_id]) for i in found if i.person_id in people]


def revoke(door: Context, caller: Caller, request: RevokeInvitation) -> InvitationListing:
    with door.gallery.lock:
        person = door.rules.people.find(request.name)
        if (invitation := door.gallery.invitations.of(person.id)) is None:
            raise FacelatchError(f"there is no invitation for {person.name}.")
        door.gallery.invitations.erase([person.id])
        action = "sent face declined" if invitation.consent else "invitation revoked"
        _record(door, caller, action, plan_edit(door, caller, EditPerson(person.id, Edit())))
    return _listing(door, invitation, person)


def present_terms(door: Context) -> list[str]:
    sends_pictures = any(route.recipient.pictures for route in door.outbox.routes.values())
    return terms(snapshots=door.config.takes_pictures or sends_pictures)


def open_invitation(door: Context, caller: Caller, request: OpenInvitation) -> Welcome:
    person = _open(door, request.secret)[1]
    return Welcome(person.name, present_terms(door))


def answer(door: Context, caller: Caller, request: AnswerInvitation) -> Receipt:
    """A try is on the disk before its photos are read. Only a face that is kept spends the link."""
    gallery, tried = door.gallery, _count_try(door, request)
    try:
        with (
            spooled_photos(door, caller, MOST_BYTES) as upload,
            gallery.lock,
            scratch_folder(door.places.state) as folder,
        ):
            if (now := gallery.invitations.with_digest(tried.digest)) is None or now.consent:
                raise _no_good()  # it was revoked or used while the photos arrived
            chosen = gallery.choose(upload, folder)
            if accepted := len(chosen.portraits) >= FEWEST_PHOTOS:
                note = " ".join(present_terms(door))
                consent = Consent(note, door.clock.time(), AGREED_BY)
                gallery.invitations.put(replace(now, consent=consent), chosen.portraits)
    except GuestError:
        raise
    except (FacelatchError, OSError) as error:
        door.report(Fault(f"photos that were sent by invitation could not be used: {error}"))
        raise GuestError("the door could not use those photos. Try again.") from error
    if accepted:
        door.note(Actor("invitation"), "face sent, and waits for approval", now.person_id)
    return Receipt(accepted, chosen.left_out, MOST_TRIES - now.tries)


def sent_face(door: Context, caller: Caller, request: GetSentFace) -> SentFace:
    person, invitation, consent = _waiting(door, request.name)
    portraits = [jpeg for file in door.gallery.invitations.portraits(person.id) for jpeg in file]
    return SentFace(_listing(door, invitation, person), consent, portraits)


def approve(door: Context, caller: Caller, request: ApproveFace) -> Enrolled:
    """Any face that they had works until this moment."""
    with door.gallery.lock:
        person, invitation, consent = _waiting(door, request.name)
        if door.rules.membership:
            raise KeptAtHubError
        if request.sent not in (None, consent.time):
            raise FacelatchError(f"another face has come from {person.name}. Look at it first.")

        def with_consent(rules: Rules) -> Rules:
            return edits.with_people(
                rules, [replace(rules.people.find(person.id), consent=consent)]
            )

        edit = PlannedEdit(person.id, "sent face approved", with_consent)
        portraits = door.gallery.invitations.portraits(person.id)
        if invitation.teaches:
            enrolled = _teach(door, caller, request, person, portraits)
        else:
            enrolled = save_face(door, caller, request, edit, portraits)
        if not enrolled.portraits:
            raise FacelatchError("those portraits are unusable. Decline them, and invite again.")
        if enrolled.person:
            door.gallery.invitations.erase([person.id])
    return enrolled


def _record(door: Context, caller: Caller, action: str, edit: PlannedEdit) -> None:
    """As an edit of the person, even one that changes nothing, so that the audit trail has it."""
    door.commit(caller.actor, action, edit.apply, edit.person_id)


def _teach(
    door: Context, caller: Caller, request: ApproveFace, person: Person, portraits: Portraits
) -> Enrolled:
    pictures = {source_of_file(BytesIO(file[0])): file[0] for file in portraits if file}
    overrides = request.despite_likeness, request.despite_difference, request.preview
    offer = Offer(door.clock.time(), *overrides, pictures)
    found = save_teaching(door, caller, person.id, "another door", offer, None)
    [listing] = listings(door, door.rules, [door.rules.people[person.id]])
    return Enrolled(
        listing if found.saved else None,
        len(found.pictures),
        found.left_out,
        found.resembles,
        found.differs,
        [found.pictures] if request.preview else [],
    )


def _expiry(door: Context, until: str) -> float:
    now, is_known = door.clock.read()
    if not is_known:
        raise FacelatchError("the door is not sure of the time, so no link could expire. Set it.")
    zone = door.clock.zone
    expires = instants(parse_local(absolute(until, now, zone), is_end=True), zone)[0]
    if not now < expires <= now + (LONGEST_DAYS + 1) * 86_400:
        raise FacelatchError(f"a link must expire in the future, within {LONGEST_DAYS} days.")
    return expires


def _open(door: Context, secret: str) -> tuple[Invitation, Person]:
    invitation = door.gallery.invitations.with_digest(digest_of(secret))
    person = invitation and door.rules.people.get(invitation.person_id)
    now, is_known = door.clock.read()
    if not (invitation and person) or person.standing is Standing.REVOKED:
        raise _no_good()
    if invitation.state(now) is not State.OPEN:
        raise _no_good()
    if not is_known:
        raise GuestError("the door cannot check this link at the moment. Try again later.")
    return invitation, person


def _count_try(door: Context, request: AnswerInvitation) -> Invitation:
    _open(door, request.secret)  # a wrong secret never waits for the lock
    if not request.agreed:
        raise GuestError("your face can be used only if you agree.")
    with door.gallery.lock:
        invitation = _open(door, request.secret)[0]
        door.gallery.invitations.put(replace(invitation, tries=invitation.tries + 1))
    return invitation


def _no_good() -> GuestError:
    return GuestError("this link has been used, or is no longer valid. Ask for a new one.")


def _waiting(door: Context, name: str) -> tuple[Person, Invitation, Consent]:
    person = door.rules.people.find(name)
    invitation = door.gallery.invitations.of(person.id)
    if not (invitation and invitation.consent):
        raise FacelatchError(f"no face from {person.name} waits for approval.")
    return person, invitation, invitation.consent


def _listing(door: Context, invitation: Invitation, person: Person) -> InvitationListing:
    return InvitationListing(
        person.id,
        person.name,
        invitation.state(door.clock.time()),
        invitation.expires,
        MOST_TRIES - invitation.tries,
        invitation.consent.time if invitation.consent else None,
        person.face is not None,
        invitation.door,
        invitation.teaches,
    )
