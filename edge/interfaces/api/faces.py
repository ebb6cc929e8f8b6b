"""The API's routes for faces: adding one, teaching it, and invitations."""

from typing import IO

import msgspec

from edge.domain.edits import Edit
from edge.interfaces.api.answers import JournalEntry, every, list_of
from edge.interfaces.api.route import File, Route
from edge.interfaces.client.connection import Client
from edge.interfaces.client.faces import send_photos
from edge.service.face_jobs import MAX_UPLOADED_BYTES
from edge.service.messages import faces, invitations, teaching
from edge.service.messages.invitations import InvitationListing
from edge.service.messages.teaching import TaughtPicture, Teaching

_EXISTING = {"new": False, "namesake": False}
_ALL_BUT_CONSENT = ("seen", *(name for name in Edit.__struct_fields__ if name != "consent"))


class Undone(msgspec.Struct):
    pictures: int


def _teach_photo(door: Client, request: teaching.Teach, photo: IO[bytes]) -> Teaching:
    return send_photos(door, request, [("photo", photo)], Teaching)


def _undo(door: Client, request: teaching.UndoTeaching) -> Undone:
    return Undone(door.ask(request, int))


# fmt: off
FACE_ROUTES = [
    Route("set_face", "PUT", "/people/{name}/face",
          "Give a person a new face, from a zip of photos. See `person` in the answer",
          faces.AddFace, faces.Enrolled, upload=File(limit=MAX_UPLOADED_BYTES),
          fixed=_EXISTING, hidden=_ALL_BUT_CONSENT),

    Route("list_refusals", "GET", "/refusals", "The latest refusals that can be taught",
          teaching.ListRefusals, list_of(JournalEntry), every(JournalEntry)),
    Route("get_refusal", "GET", "/refusals/{entry}", "The picture that a refusal would teach",
          teaching.GetRefusal, teaching.Refusal),
    Route("list_taught", "GET", "/people/{name}/taught", "The pictures that a face was taught",
          teaching.ListTaught, list_of(TaughtPicture), every(TaughtPicture)),
    Route("teach_refusal", "PUT", "/people/{name}/taught/{entry}",
          "Teach a face a refusal's picture. See `saved` in the answer", teaching.Teach, Teaching),
    Route("teach_photo", "POST", "/people/{name}/taught",
          "Teach a face one photo. See `saved` in the answer", teaching.Teach, Teaching,
          _teach_photo, upload=File(limit=MAX_UPLOADED_BYTES), fixed={"entry": None}),
    Route("undo_teaching", "DELETE", "/people/{name}/taught",
          "Take away the pictures from `entry` or `sources`, or else the latest teaching's",
          teaching.UndoTeaching, Undone, _undo),

    Route("list_invitations", "GET", "/invitations", "The links, and the faces that wait",
          invitations.ListInvitations, list_of(InvitationListing), every(InvitationListing)),
    Route("invite", "POST", "/invitations", "Make a link, shown once, for sending one's own face",
          invitations.Invite, invitations.IssuedInvitation, creates=True),
    Route("revoke_invitation", "DELETE", "/invitations/{name}",
          "End a link, or decline the face that was sent with it",
          invitations.RevokeInvitation, InvitationListing),
    Route("get_sent_face", "GET", "/invitations/{name}/face", "The portraits and consent that wait",
          invitations.GetSentFace, invitations.SentFace),
    Route("approve_face", "POST", "/invitations/{name}/approval",
          "Approve the face that waits. It is saved only if the answer has `person`",
          invitations.ApproveFace, faces.Enrolled, hidden=("preview",)),
]
# fmt: on
