"""Administrators, tokens and the audit trail, through the commands and the service."""

import io
import shutil
import zipfile
from dataclasses import replace

import pytest

from edge.domain.accounts import Account
from edge.domain.errors import NotSignedInError, ReleaseForbiddenError, RoleTooLowError
from edge.domain.roles import Role
from edge.domain.rules import Mode
from edge.domain.tokens import proof_of
from edge.interfaces.client.connection import Client
from edge.interfaces.client.passwords import matches, new_password
from edge.service.messages.accounts import (
    AddToken,
    AuditPage,
    EditAdministrator,
    GetLogin,
    ReadAudit,
    RemoveAdministrator,
    ResetOwnerPassword,
    RevokeToken,
)
from edge.service.messages.door import EditHolidays, GetStatus, SetHoldSchedule, SetMode
from edge.store.owner_password import read_owner_password
from edge.system.errors import FacelatchError
from edge.system.places import Places
from tests.interfaces.web.in_process import in_process
from tests.interfaces.web.owner import password_hash
from tests.service.test_commands import Owner
from tests.service.test_encryption import decrypt
from tests.store.test_stored import SECRET, STORED

GOOD = "plum tractor window"


@pytest.fixture
def door(tmp_path):
    with in_process(tmp_path) as door:
        yield door


@pytest.fixture
def owner(door):
    return Owner(door.state)


def login(state, name=""):
    return Client(Places.of(state)).ask(GetLogin(name), Account | None)


def test_the_released_password_becomes_the_first_owners(tmp_path):
    state = shutil.copytree(STORED, tmp_path / "state")
    owner = Owner(state)

    def is_untouched(name):
        return (state / name).read_bytes() == (STORED / name).read_bytes()

    assert owner.lines("admins", "list") == [{"name": "owner", "role": "owner", "may_unlock": True}]
    assert matches(login(state).secret, SECRET)
    assert not matches(login(state).secret, "correct horse")
    with pytest.raises(FacelatchError, match="last owner"):
        owner("admins", "remove", "owner")
    assert all(map(is_untouched, ("page-password.json", "rules.a", "rules.b")))

    owner("admins", "set", "owner", "--name", "Ann")
    assert is_untouched("page-password.json")
    assert login(state) == login(state, "ANN")
    assert login(state).secret == read_owner_password(STORED)
    assert len(owner.people()) == 4


def test_with_damaged_rules_only_the_present_first_owner_signs_in(tmp_path):
    with in_process(tmp_path) as door:
        door.add_administrator("Ann", "owner")
        door.owner.ask(EditAdministrator("Ann", password=password_hash(GOOD)))
        door.owner.ask(RemoveAdministrator("owner"))
    for copy in ("rules.a", "rules.b"):
        (tmp_path / copy).write_bytes(b"damaged")
    assert login(tmp_path).secret == password_hash(GOOD)
    (tmp_path / "page-password.json").write_text("{")
    assert login(tmp_path) is None


def test_a_reset_is_the_oldest_owners_and_nobody_elses(door):
    door.add_administrator("Ann", "owner")
    door.add_administrator("Abe", "owner")
    door.owner.ask(EditAdministrator("owner", Role.VIEWER))
    door.owner.ask(ResetOwnerPassword(password_hash(GOOD)))
    reset = {n: login(door.state, n).secret != password_hash() for n in ("owner", "Ann", "Abe")}
    assert reset == {"owner": False, "Ann": True, "Abe": False}


@pytest.mark.parametrize("typed", ["password123", "1q2w3e4r5t6y", "facelatch123", "Zbigniew2027"])
def test_a_password_that_a_guesser_would_try_is_refused(typed):
    with pytest.raises(FacelatchError, match="common"):
        new_password(typed, typed, "Zbigniew")


def test_the_commands(door, owner):
    owner("admins", "add", "Zoë", "--role", "viewer", typed=GOOD + "\n")
    owner("admins", "set", "zoë", "--role", "manager", "--reason", "runs the desk")
    assert matches(login(door.state, "Zoë").secret, GOOD)
    token = owner("tokens", "add", "desk", "--role", "manager").removesuffix("\n")
    replace(door.owner, proof=proof_of(token)).ask(GetStatus())
    assert owner.lines("tokens", "list") == [
        {"name": "desk", "role": "manager", "may_unlock": False}
    ]
    assert not owner.holds(token[-32:].encode())
    assert not owner.holds(GOOD.encode())
    for command, cause in [
        (("tokens", "add", "DESK", "--role", "viewer"), "exists"),
        (("tokens", "add", "bell", "--role", "viewer", "--may-unlock"), "viewer's token"),
        (("tokens", "revoke", "Zoë"), "no token"),
        (("admins", "set", "owner", "--role", "manager"), "last owner"),
        (("admins", "remove", "Zoë", "--reason", "x" * 201), "at most 200"),
    ]:
        with pytest.raises(FacelatchError, match=cause):
            owner(*command)
    owner("tokens", "revoke", "desk")
    owner("admins", "remove", "Zoë")

    trail = owner.lines("audit")
    assert [(entry["subject"], entry["action"]) for entry in trail[:5]] == [
        ("Zoë", "administrator removed"),
        ("desk", "token revoked"),
        ("desk", "token added (manager)"),
        ("Zoë", "administrator changed"),
        ("Zoë", "administrator added (viewer)"),
    ]
    assert "role: from viewer to manager\n    reason: runs the desk\n" in owner("audit")
    assert "digest" not in owner("log", "--changes")


def test_a_change_to_an_account_acts_on_its_next_request(door):
    door.add_administrator("Ann", "manager")
    ann, lockdown = door.client_of("Ann"), SetMode(Mode.LOCKDOWN)
    ann.ask(lockdown)
    door.owner.ask(EditAdministrator("Ann", Role.VIEWER))
    with pytest.raises(RoleTooLowError):
        ann.ask(lockdown)
    door.owner.ask(RemoveAdministrator("Ann"))
    door.add_administrator("Ann", "manager")  # a namesake, even with the same password
    program = replace(door.owner, proof=proof_of(door.add_token("desk", "manager")))
    door.owner.ask(RevokeToken("desk"))
    for client in (ann, program):
        with pytest.raises(NotSignedInError):
            client.ask(GetStatus())


def test_a_token_cannot_come_by_the_right_to_unlock(door):
    program = replace(door.owner, proof=proof_of(door.add_token("desk", "owner")))
    program.ask(AddToken("plain", Role.MANAGER))
    program.ask(EditHolidays(add=("2099-01-01", "2099-01-02")))
    door.owner.ask(SetHoldSchedule("mon 09:00-17:00"))
    program.ask(EditHolidays(add=("2099-01-03",)))
    with pytest.raises(ReleaseForbiddenError):
        program.ask(EditHolidays(remove=("2099-01-01",)))
    door.owner.ask(SetHoldSchedule("holidays 09:00-17:00"))
    for request in (AddToken("key", Role.MANAGER, True), EditHolidays(add=("2099-01-04",))):
        with pytest.raises(ReleaseForbiddenError):
            program.ask(request)
    program.ask(SetHoldSchedule(""))


def test_the_audit_trail_pages_and_filters(door, owner):
    owner("groups", "add", "Staff", "--schedule", "mon 09:00-17:00")
    owner("people", "add", "Ann", "--card", "12:345")
    owner("people", "add", "Bo")
    owner("people", "set", "Ann", "--group", "Staff", "--schedule", "sat 10:00-12:00")
    owner("people", "set", "Ann", "--pin", typed="731942")
    pin, hours, added = owner.lines("audit", "--person", "ann")
    assert (pin["before"], pin["after"]) == ({"pin": False}, {"pin": True})
    assert hours["after"] == {"groups": ["Staff"], "schedule": "sat 10:00-12:00"}
    assert (added["before"], added["after"]["cards"]) == (None, ["12:345"])
    pages = [door.owner.ask(ReadAudit(limit=2), AuditPage)]
    while pages[-1].next:
        pages.append(door.owner.ask(ReadAudit(before=pages[-1].next, limit=2), AuditPage))
    assert [[entry.id for entry in page.items] for page in pages] == [[5, 4], [3, 2], [1]]


def test_forgetting_erases_a_name_from_every_reason(owner):
    owner("people", "add", "Ann Quill", "--reason", "the treasurer's sister")
    owner("people", "add", "王小明")
    owner("people", "add", "Bo", "--reason", "takes over from QUILL, as planned")
    owner("mode", "lockdown", "--reason", "因为王小明丢了卡")
    owner("people", "suspend", "Bo", "--reason", "unpaid")
    owner("people", "forget", "Ann Quill", "王小明", "--yes", "--reason", "Ann asked")
    reasons = [entry["reason"] for entry in owner.lines("audit") if entry["reason"]]
    assert reasons == ["unpaid", "takes over from (forgotten), as planned"]
    for trace in ("treasurer", "Quill", "QUILL", "Ann asked", "王小明"):
        assert not owner.holds(trace.encode())


def test_a_restore_brings_back_no_account_and_no_erased_reason(door, owner, tmp_path_factory):
    door.add_token("old-program", "owner")
    backup = tmp_path_factory.mktemp("backups") / "door.backup"
    owner("people", "add", "Ann Quill", "--reason", "the treasurer's sister")
    owner("people", "add", "Bo", "--reason", "takes over from Quill")
    owner("backup", backup, typed=GOOD)
    owner("people", "forget", "Ann Quill", "--yes")
    with backup.open("rb") as file, zipfile.ZipFile(io.BytesIO(decrypt(file, GOOD))) as inside:
        assert b"account" not in inside.read("rules.jsonl")
    door.owner.ask(RevokeToken("old-program"))
    door.add_token("new-program", "viewer")
    owner("restore", backup, "--yes", typed=GOOD)
    assert [token["name"] for token in owner.lines("tokens", "list")] == ["new-program"]
    assert not owner.holds(b"Quill")
    assert not owner.holds(b"treasurer")
