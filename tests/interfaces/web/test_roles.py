"""Who may make each request and use each route. A new one fails here until it has its line."""

import enum
from contextlib import suppress
from dataclasses import replace
from typing import get_args

import msgspec
import pytest

from edge.domain.accounts import NOBODY
from edge.domain.edits import Edit
from edge.domain.errors import NotSignedInError, ReleaseForbiddenError, RoleTooLowError
from edge.domain.roles import Role
from edge.domain.rules import Mode
from edge.domain.tokens import proof_of
from edge.interfaces.api import PREFIX
from edge.interfaces.api.table import ROUTES
from edge.service.dispatch import FUNCTIONS
from edge.service.messages.accounts import AddToken
from edge.service.messages.base import Request
from edge.service.messages.door import EditHolidays, SetHoldSchedule, SetMode
from edge.service.messages.groups import EditGroup
from edge.service.messages.people import EditPerson
from edge.service.messages.site import SetStaleLimit
from edge.service.messages.site_link import LinkRequest
from edge.system.errors import FacelatchError
from tests.interfaces.web.in_process import in_process

ADMINISTRATORS = {f"the {role}": role for role in Role}
TOKENS = {f"{role} token": (role, False) for role in Role} | {
    f"{role} key": (role, True) for role in (Role.MANAGER, Role.OWNER)
}
OWNER = {"the owner", "owner token", "owner key"}
MANAGER = OWNER | {"the manager", "manager token", "manager key"}
VIEWER = MANAGER | {"the viewer", "viewer token"}
ANYONE = VIEWER | {"nobody"}
MAY_UNLOCK = MANAGER - {"manager token", "owner token"}

# A name stands for the request with its defaults.
REQUESTS = {
    "WhoAmI": VIEWER,
    "GetLogin": set(),
    "ListAccounts": OWNER,
    "AddAdministrator": OWNER & MAY_UNLOCK,
    "EditAdministrator": OWNER & MAY_UNLOCK,
    "RemoveAdministrator": OWNER,
    "SetOwnPassword": set(ADMINISTRATORS),
    "ResetOwnerPassword": OWNER & MAY_UNLOCK,
    "AddToken": OWNER,
    AddToken("key", Role.MANAGER, may_unlock=True): OWNER & MAY_UNLOCK,
    "RevokeToken": OWNER,
    "ReadAudit": OWNER,
    "GetStatus": VIEWER,
    "GetView": MANAGER,
    "UnlockOnce": MAY_UNLOCK,
    "Relock": MANAGER,
    "Ring": MANAGER,
    SetMode(Mode.NORMAL): MANAGER,
    SetMode(Mode.LOCKDOWN): MANAGER,
    SetMode(Mode.HOLD_OPEN): MAY_UNLOCK,
    SetHoldSchedule("mon 09:00-10:00"): MAY_UNLOCK,
    SetHoldSchedule(""): MANAGER,
    "TrustClock": OWNER,
    "SetClock": OWNER,
    "EditHolidays": VIEWER,
    EditHolidays(add=("2099-01-01",)): MANAGER,
    "ListPeople": VIEWER,
    "FindPeople": VIEWER,
    "EditPerson": MANAGER,
    "Rename": MANAGER,
    "SetStanding": MANAGER,
    "Forget": MANAGER,
    "IssuePin": MANAGER,
    "ReadCard": MANAGER,
    "AddCardFromReader": MANAGER,
    "CancelCardWait": MANAGER,
    "EditMany": MANAGER,
    "SetStandingOfMany": MANAGER,
    "ForgetMany": MANAGER,
    "ListGroups": VIEWER,
    "EditGroup": MANAGER,
    "RemoveGroup": MANAGER,
    "AddFace": MANAGER,
    "GetPortraits": MANAGER,
    "StartCapture": MANAGER,
    "GetCapture": MANAGER,
    "CancelCapture": MANAGER,
    "ListRefusals": MANAGER,
    "GetRefusal": MANAGER,
    "Teach": MANAGER,
    "ListTaught": MANAGER,
    "UndoTeaching": MANAGER,
    "Invite": MANAGER,
    "ListInvitations": MANAGER,
    "RevokeInvitation": MANAGER,
    "GetSentFace": MANAGER,
    "ApproveFace": MANAGER,
    "OpenInvitation": ANYONE,
    "AnswerInvitation": ANYONE,
    "ExportPeople": MANAGER,
    "ImportPeople": MANAGER,
    "WritePersonData": MANAGER,
    "ReadLog": VIEWER,
    "ReadChanges": OWNER,
    "GetEvents": VIEWER,
    "GetPicture": MANAGER,
    "Note": VIEWER,
    "ListRecipients": OWNER,
    "AddRecipient": OWNER,
    "EditRecipient": OWNER,
    "RemoveRecipient": OWNER,
    "SendTest": OWNER,
    "GetMetrics": VIEWER,
    "Install": OWNER,
    "WriteBackup": OWNER,
    "ChooseKey": set(),
    "ConvertFiles": set(),
    "Restore": OWNER & MAY_UNLOCK,
    "GetSite": VIEWER,
    "UnlockDoor": MAY_UNLOCK,
    "LockDownDoors": MANAGER,
    **dict.fromkeys(["InviteDoor", "RemoveDoor", "ApproveHeld"], OWNER),
    SetStaleLimit(24): OWNER,
    **{name: set() for name in ("CreateSite", "WriteOffer", "JoinSite", "LeaveSite")},
    **{kind.__name__: set() for kind in FUNCTIONS if issubclass(kind, LinkRequest)},
}

# By endpoint. Where a view reads its form before it asks the door, a form follows. The query is
# `name=Ann`, and both a person and a group have that name.
PAGES = {
    "static": VIEWER,
    "stylesheet": ANYONE,
    "owner.sign_in_form": ANYONE,
    "owner.sign_in": ANYONE,
    "owner.sign_out": VIEWER,
    "owner.change_password": VIEWER,
    "accounts.mine": VIEWER,
    "accounts.administrators": OWNER,
    "accounts.add_administrator": OWNER,
    "accounts.set_role": (OWNER, {"role": "owner"}),
    "accounts.set_password": OWNER,
    "accounts.remove_administrator": OWNER,
    "accounts.tokens": OWNER,
    "accounts.add_token": (OWNER, {"name": "new", "role": "viewer"}),
    "accounts.revoke_token": OWNER,
    "audit.page": OWNER,
    "notifications.page": OWNER,
    "notifications.add": (OWNER, {"name": "new", "address": "none"}),
    "notifications.change": OWNER,
    "notifications.send_test": OWNER,
    "notifications.remove": OWNER,
    "uptime.health": ANYONE,
    "door.page": VIEWER,
    "door.now": VIEWER,
    "door.view": MANAGER,
    "door.unlock": MANAGER,
    "door.set_mode": (MANAGER, {"mode": "normal"}),
    "doors.page": VIEWER,
    "doors.unlock": MANAGER,
    "doors.lock_down": MANAGER,
    "doors.invite": (OWNER, {"name": "back"}),
    "doors.remove": OWNER,
    "doors.approve": OWNER,
    "doors.set_limit": (OWNER, {"hours": "24"}),
    "people.everyone": VIEWER,
    "people.one": VIEWER,
    "people.add": (MANAGER, {"name": "Ann", "card": "7"}),
    "people.change": (MANAGER, {"card": "7"}),
    "people.rename": (MANAGER, {"new_name": "Ann"}),
    "people.set_standing": (MANAGER, {"standing": "allowed"}),
    "people.forget": MANAGER,
    "people.issue_pin": MANAGER,
    "cards.add_from_reader": MANAGER,
    "cards.cancel_wait": MANAGER,
    "many.page": VIEWER,
    "many.change": MANAGER,
    "many.set_standing": (MANAGER, {"standing": "allowed"}),
    "many.forget": MANAGER,
    "groups.page": VIEWER,
    "groups.one": VIEWER,
    "groups.add": (MANAGER, {"new_name": "Ann", "hours": "none"}),
    "groups.change": (MANAGER, {"new_name": "Ann", "hours": "none"}),
    "groups.remove": MANAGER,
    "codes.page": VIEWER,
    "codes.issue": (MANAGER, {"name": "Ann", "span": "+2h"}),
    "codes.cancel": MANAGER,
    "faces.cancel_capture": MANAGER,
    "faces.form": VIEWER,
    "faces.start_capture": (MANAGER, {"consent": "signed"}),
    "faces.capture_progress": MANAGER,
    "faces.save": MANAGER,
    "faces.portrait": MANAGER,
    "faces.export": MANAGER,
    "teaching.entry_form": MANAGER,
    "teaching.teach_entry": (MANAGER, {"person": "Ann"}),
    "teaching.person": MANAGER,
    "teaching.teach_photos": MANAGER,
    "teaching.undo": (MANAGER, {"source": "0"}),
    "invitations.page": MANAGER,
    "invitations.invite": (MANAGER, {"until": "+1h"}),
    "invitations.revoke": MANAGER,
    "invitations.face": MANAGER,
    "invitations.approve": MANAGER,
    "guest.page": ANYONE,
    "guest.script": ANYONE,
    "guest.invitation": ANYONE,
    "guest.send": ANYONE,
    "spreadsheets.page": VIEWER,  # only an empty form
    "spreadsheets.import_file": MANAGER,
    "spreadsheets.export": MANAGER,
    "spreadsheets.archive": MANAGER,
    "journal.page": VIEWER,
    "journal.snapshot": VIEWER,  # who finds none
    "journal.exported": VIEWER,
    "system.page": VIEWER,
    "system.edit_holidays": (MANAGER, {"add": "2099-01-01"}),
    "system.set_hold_schedule": (MANAGER, {"hours": "none"}),
    "system.trust_clock": OWNER,
    "system.set_clock": (OWNER, {"phone_time": "2000000000"}),
    "system.health": VIEWER,
    "system.checks": MANAGER,
    "system.install": OWNER,
    "system.back_up": OWNER,
    "system.restore": OWNER,
}

# By the route's name. A JSON body follows where one is needed to get as far as the door.
API = {
    "get_status": VIEWER,
    "unlock": MAY_UNLOCK,
    "set_mode": (MAY_UNLOCK, {"mode": "hold-open"}),
    "set_hold_schedule": (MAY_UNLOCK, {"schedule": "never mind"}),
    "list_holidays": VIEWER,
    "edit_holidays": MANAGER,
    "find_people": VIEWER,
    "add_person": MANAGER,
    "get_person": VIEWER,
    "edit_person": MANAGER,
    "forget_person": MANAGER,
    "rename_person": MANAGER,
    "set_standing": MANAGER,
    "issue_pin": MANAGER,
    "issue_code": MANAGER,
    "add_card_from_reader": MANAGER,
    "cancel_card_wait": MANAGER,
    "set_face": MANAGER,
    "list_refusals": MANAGER,
    "get_refusal": MANAGER,
    "list_taught": MANAGER,
    "teach_refusal": MANAGER,
    "teach_photo": MANAGER,
    "undo_teaching": MANAGER,
    "list_invitations": MANAGER,
    "invite": MANAGER,
    "revoke_invitation": MANAGER,
    "get_sent_face": MANAGER,
    "approve_face": MANAGER,
    "edit_many": MANAGER,
    "set_standing_of_many": MANAGER,
    "forget_many": MANAGER,
    "import_people": MANAGER,
    "export_people": MANAGER,
    "archive_person": MANAGER,
    "list_groups": VIEWER,
    "add_group": MANAGER,
    "get_group": VIEWER,
    "edit_group": MANAGER,
    "remove_group": MANAGER,
    "get_site": VIEWER,
    "invite_door": OWNER,
    "remove_door": OWNER,
    "unlock_door": MAY_UNLOCK,
    "approve_held": OWNER,
    "lock_down_doors": MANAGER,
    "set_stale_limit": OWNER,
    "read_journal": VIEWER,
    "follow_journal": VIEWER,
    "get_snapshot": MANAGER,
    "read_audit": OWNER,
    "list_recipients": OWNER,
    "add_recipient": OWNER,
    "edit_recipient": OWNER,
    "remove_recipient": OWNER,
    "test_recipient": OWNER,
    "get_metrics": VIEWER,
    "who_am_i": VIEWER,
    "list_administrators": OWNER,
    "add_administrator": OWNER,
    "edit_administrator": (OWNER & MAY_UNLOCK, {"role": "viewer"}),
    "remove_administrator": OWNER,
    "list_tokens": OWNER,
    "add_token": OWNER,
    "revoke_token": OWNER,
}


@pytest.fixture(scope="module")
def door(tmp_path_factory):
    with in_process(tmp_path_factory.mktemp("door")) as door:
        for name, role in ADMINISTRATORS.items():
            door.add_administrator(name, role)
        door.tokens = {name: door.add_token(name, *rights) for name, rights in TOKENS.items()}
        yield door


def example(kind):
    """The least that can be decoded as this type."""
    if isinstance(kind, type) and issubclass(kind, msgspec.Struct):
        return kind(**{f.name: example(f.type) for f in msgspec.structs.fields(kind) if f.required})
    if isinstance(kind, enum.EnumType):
        return next(iter(kind))
    plain = {str: "none such", int: 1, float: 2e9, bool: False, bytes: b"?"}
    if getattr(kind, "__origin__", None) in (tuple, list):
        return ()
    if getattr(kind, "__origin__", None) is dict:
        return {}
    return plain[kind] if kind in plain else example(get_args(kind)[0])


def walk(door, callers, is_refused):
    """Those whom it lets through. Nothing that a viewer or a refused caller does is a change."""
    admitted = set()
    for caller in sorted(callers):
        generation = door.context.rules.generation
        if not is_refused(caller):
            admitted.add(caller)
        if caller not in admitted or caller in {"viewer token", "nobody"}:
            assert door.context.rules.generation == generation, caller
    return admitted


def split(decision):
    return decision if isinstance(decision, tuple) else (decision, {})


def test_everything_has_a_decision(door):
    decided = {Request.kinds[each] if isinstance(each, str) else type(each) for each in REQUESTS}
    assert decided == set(FUNCTIONS)
    endpoints = {*PAGES, "api.description", *(f"api.{name}" for name in API)}
    assert endpoints == set(door.app.view_functions)


@pytest.mark.parametrize("wanted", REQUESTS, ids=str)
def test_a_request(door, wanted):
    request = example(Request.kinds[wanted]) if isinstance(wanted, str) else wanted

    def is_refused(caller):
        if caller in ADMINISTRATORS:
            client = door.client_of(caller)
        else:
            proof = proof_of(door.tokens[caller]) if caller in TOKENS else NOBODY
            client = replace(door.owner, proof=proof)
        try:
            client.ask(request)
        except FacelatchError as error:
            return isinstance(error, NotSignedInError | RoleTooLowError | ReleaseForbiddenError)
        return False

    assert walk(door, ANYONE, is_refused) == REQUESTS[wanted]


@pytest.mark.parametrize("endpoint", PAGES)
def test_a_page(door, endpoint, monkeypatch):
    monkeypatch.setattr("edge.interfaces.doctor.examination.examine", lambda places: [])
    allowed, form = split(PAGES[endpoint])
    rule = next(door.app.url_map.iter_rules(endpoint))
    parts = {"filename": "page.js", "form": "csv"}
    path = rule.build({key: parts[key] for key in rule.arguments})[1]
    callers = {*ADMINISTRATORS, "nobody", "owner key"}

    def is_refused(caller):
        if caller in ADMINISTRATORS:
            browser = door.browser_of(caller)
        else:
            browser = door.program_with(door.tokens.get(caller, ""))
        token = getattr(browser, "form_token", "stranger's")
        browser.set_cookie("facelatch-form", token)
        data = {"token": token} | form if "POST" in rule.methods else None
        with browser.open(
            path,
            method="POST" if data else "GET",
            query_string={"name": "Ann"},
            data=data,
            headers={"X-Requested-With": "fetch"},
        ) as reply:
            assert reply.status_code != 500
            return reply.status_code in (401, 403)

    for request in (EditPerson("Ann", Edit(), new=True), EditGroup("Ann", new=True)):
        with suppress(FacelatchError):  # it is still there
            door.owner.ask(request)
    generation = door.context.rules.generation
    is_refused("the viewer")
    assert door.context.rules.generation == generation
    # On the page, a token counts for nothing.
    expected = callers if "nobody" in allowed else allowed & ADMINISTRATORS.keys()
    assert walk(door, callers, is_refused) == expected


@pytest.mark.parametrize("route", ROUTES, ids=lambda route: route.name)
def test_an_api_route(door, route):
    allowed, body = split(API[route.name])
    path = PREFIX + route.path.format(**dict.fromkeys(route.path_fields, "1"))
    content = {"json": body} if body else {}

    def is_refused(caller):
        if caller in TOKENS:
            client = door.program_with(door.tokens[caller])
        else:  # in the API, a session counts for nothing
            client = door.stranger() if caller == "nobody" else door.browser_of(caller)
        with client.open(path, method=route.method, **content) as reply:
            return reply.status_code in (401, 403)

    assert walk(door, {*TOKENS, "nobody", "the owner"}, is_refused) == allowed & TOKENS.keys()
