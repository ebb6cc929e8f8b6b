"""The one way into the service: each request, with its caller, goes to one function."""

import time
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import chain
from operator import or_
from typing import IO, Any, cast

import msgspec

from edge.domain.changes import LONGEST_REASON, Actor
from edge.domain.errors import StorageError, UntimelyError
from edge.service import (
    accounts,
    at_rest,
    audit,
    backups,
    bundles,
    cards,
    codes,
    enrolment,
    groups,
    history,
    invitations,
    many,
    metrics,
    modes,
    notifications,
    people,
    person_data,
    search,
    site_functions,
    spreadsheets,
    teaching,
    timekeeping,
)
from edge.service.context import Caller, Context
from edge.service.live_rules import UnsavedError
from edge.service.masking import masked
from edge.service.messages.accounts import (
    AddAdministrator,
    AddToken,
    EditAdministrator,
    GetLogin,
    ListAccounts,
    ReadAudit,
    RemoveAdministrator,
    ResetOwnerPassword,
    RevokeToken,
    SetOwnPassword,
    WhoAmI,
)
from edge.service.messages.base import Envelope, Request
from edge.service.messages.cards import AddCardFromReader, CancelCardWait, ReadCard
from edge.service.messages.door import (
    EditHolidays,
    GetStatus,
    GetView,
    Relock,
    Ring,
    SetClock,
    SetHoldSchedule,
    SetMode,
    TrustClock,
    UnlockOnce,
)
from edge.service.messages.faces import (
    AddFace,
    CancelCapture,
    GetCapture,
    GetPortraits,
    StartCapture,
)
from edge.service.messages.groups import EditGroup, ListGroups, RemoveGroup
from edge.service.messages.history import GetEvents, GetPicture, Note, ReadChanges, ReadLog
from edge.service.messages.imports import Install, Restore, WriteBackup
from edge.service.messages.invitations import (
    AnswerInvitation,
    ApproveFace,
    GetSentFace,
    Invite,
    ListInvitations,
    OpenInvitation,
    RevokeInvitation,
)
from edge.service.messages.metrics import GetMetrics
from edge.service.messages.notifications import (
    AddRecipient,
    EditRecipient,
    ListRecipients,
    RemoveRecipient,
    SendTest,
)
from edge.service.messages.people import (
    EditMany,
    EditPerson,
    FindPeople,
    Forget,
    ForgetMany,
    IssuePin,
    ListPeople,
    Rename,
    SetStanding,
    SetStandingOfMany,
)
from edge.service.messages.person_data import WritePersonData
from edge.service.messages.spreadsheets import ExportPeople, ImportPeople
from edge.service.messages.teaching import GetRefusal, ListRefusals, ListTaught, Teach, UndoTeaching
from edge.service.permissions import authorise
from edge.store.journal import JournalError
from edge.system.errors import Answer, ErrorReport, FacelatchError

FUNCTIONS: dict[type, Callable[[Context, Caller, Any], object]] = {
    WhoAmI: accounts.who_am_i,
    GetLogin: accounts.login,
    ListAccounts: accounts.list_accounts,
    AddAdministrator: accounts.add_administrator,
    EditAdministrator: accounts.edit_administrator,
    RemoveAdministrator: accounts.remove,
    SetOwnPassword: accounts.set_own_password,
    ResetOwnerPassword: accounts.reset_owner_password,
    AddToken: accounts.add_token,
    RevokeToken: accounts.remove,
    ReadAudit: audit.read_audit,
    GetStatus: modes.status,
    GetView: modes.view,
    UnlockOnce: modes.unlock,
    Relock: modes.relock,
    Ring: modes.ring,
    SetMode: modes.set_mode,
    SetHoldSchedule: modes.set_hold_schedule,
    TrustClock: timekeeping.trust_clock,
    SetClock: timekeeping.set_clock,
    EditHolidays: timekeeping.edit_holidays,
    ListPeople: people.list_people,
    EditPerson: people.edit_person,
    Rename: people.rename,
    SetStanding: people.set_standing,
    Forget: people.forget,
    FindPeople: search.find_people,
    IssuePin: codes.issue_pin,
    ReadCard: cards.read_card,
    AddCardFromReader: cards.add_card,
    CancelCardWait: cards.cancel_wait,
    EditMany: many.edit_many,
    SetStandingOfMany: many.set_standing,
    ForgetMany: many.forget,
    ExportPeople: spreadsheets.export_people,
    ImportPeople: spreadsheets.import_people,
    WritePersonData: person_data.write_person_data,
    ListGroups: groups.list_groups,
    EditGroup: groups.edit_group,
    RemoveGroup: groups.remove_group,
    AddFace: enrolment.add_face,
    GetPortraits: enrolment.portraits,
    StartCapture: enrolment.start_capture,
    CancelCapture: enrolment.cancel_capture,
    GetCapture: enrolment.capture,
    ListRefusals: teaching.list_refusals,
    GetRefusal: teaching.get_refusal,
    Teach: teaching.teach,
    ListTaught: teaching.list_taught,
    UndoTeaching: teaching.undo,
    Invite: invitations.invite,
    ListInvitations: invitations.list_invitations,
    RevokeInvitation: invitations.revoke,
    OpenInvitation: invitations.open_invitation,
    AnswerInvitation: invitations.answer,
    GetSentFace: invitations.sent_face,
    ApproveFace: invitations.approve,
    ReadLog: history.read_log,
    ReadChanges: history.read_changes,
    GetEvents: history.events,
    GetPicture: history.picture,
    Note: history.note,
    ListRecipients: notifications.list_recipients,
    AddRecipient: notifications.add,
    EditRecipient: notifications.edit,
    RemoveRecipient: notifications.remove,
    SendTest: notifications.send_test,
    GetMetrics: metrics.metrics,
    Install: bundles.install,
    WriteBackup: backups.back_up,
    Restore: backups.restore,
    **at_rest.FUNCTIONS,
    **site_functions.FUNCTIONS,
}
_ENVELOPE = cast(Any, Envelope)[reduce(or_, FUNCTIONS)]


def carry_out(door: Context, caller: Caller, request: Request) -> object:
    caller = authorise(door, caller, request)
    at_rest.check_key(door, request)
    try:
        if seconds := request.lifetime:
            door.link.catch_up()
            door.freshness.admit(request, caller.issued, seconds)
        result = FUNCTIONS[type(request)](door, caller, request)
    except UntimelyError as error:
        door.note(caller.actor, f"command ignored: it arrived {error.how}")
        raise
    return result if caller.sees_secrets else masked(result)


def answer(door: Context, line: bytes, file: IO[bytes] | None, user: str) -> Iterable[bytes]:
    """One line of JSON for another: an `Answer`, in pieces. `user` is the system's word for who
    sent it."""
    try:
        envelope = msgspec.json.decode(line, type=_ENVELOPE)
        issued = time.monotonic() if envelope.issued is None else envelope.issued
        actor = Actor(user, envelope.through, _tidied(envelope.reason))
        result = carry_out(door, Caller(actor, issued, file, envelope.proof), envelope.request)
    except (OSError, UnsavedError, JournalError) as error:
        return _refusal(StorageError(str(error)))
    except (FacelatchError, msgspec.DecodeError) as error:
        return _refusal(error)
    return chain([b'{"result":'], _pieces(result), [b"}\n"])


def _refusal(error: Exception) -> list[bytes]:
    return [msgspec.json.encode(Answer(error=ErrorReport.of(error))), b"\n"]


def _tidied(reason: str | None) -> str | None:
    text = unicodedata.normalize("NFC", " ".join((reason or "").split()))
    if len(text) > LONGEST_REASON:
        raise FacelatchError(f"a reason is at most {LONGEST_REASON} characters.")
    return text or None


def _is_plain(value: msgspec.Struct) -> bool:
    return not (value.__struct_config__.tag or value.__struct_config__.array_like)


def _pieces(value: object) -> Iterator[bytes]:
    """A list is encoded and freed item by item. Done at once, either would hold the GIL, and with
    it the relay."""
    if isinstance(value, list) and value:
        value.reverse()
        for place in range(len(value)):
            yield (b"," if place else b"[") + msgspec.json.encode(value.pop())
        yield b"]"
    elif isinstance(value, msgspec.Struct) and _is_plain(value):
        for place, (key, field) in enumerate(msgspec.structs.asdict(value).items()):
            yield b'%s"%s":' % (b"," if place else b"{", key.encode())
            yield from _pieces(field)
        yield b"}"
    else:
        yield msgspec.json.encode(value)
