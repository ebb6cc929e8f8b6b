"""Every route of the API. Wherever a path has a person's or a group's name, the id will do."""

from datetime import date
from typing import Any

from edge.domain.accounts import AccountKind
from edge.domain.edits import Edit
from edge.interfaces.api import doors, journal, spreadsheets
from edge.interfaces.api.answers import (
    Count,
    Group,
    JournalPage,
    NewPin,
    Person,
    PersonPage,
    count,
    every,
    list_of,
    only,
)
from edge.interfaces.api.faces import FACE_ROUTES
from edge.interfaces.api.notifications import NOTIFICATION_ROUTES
from edge.interfaces.api.route import File, Route
from edge.interfaces.client.connection import Client
from edge.interfaces.spreadsheets.table import MAX_BYTES as MAX_SHEET_BYTES
from edge.service.messages import accounts, cards, door, groups, history, people
from edge.service.messages.accounts import AccountListing
from edge.service.messages.person_data import WritePersonData
from edge.service.messages.spreadsheets import ExportPeople
from edge.system.errors import FacelatchError

_NEW = {"new": True}
_EXISTING = {"new": False, "namesake": False}


def _issue_code(client: Client, request: people.IssuePin) -> Any:
    if not (request.edit.uses or request.edit.ends):
        raise FacelatchError("a code needs `uses` or `ends`, or it would open the door for good.")
    return client.ask(request, NewPin)


# fmt: off
ROUTES = [
    Route("get_status", "GET", "/status", "The lock, the mode, the clock and any alarms",
          door.GetStatus, door.Status),
    Route("unlock", "POST", "/unlock", "Release the lock for one pulse. Needs may_unlock",
          door.UnlockOnce),
    Route("set_mode", "PUT", "/mode", "Set the mode. Holding it open needs may_unlock",
          door.SetMode, defaults={"may_end_lockdown": False}),
    Route("set_hold_schedule", "PUT", "/hold-schedule",
          "Set the weekly hours of holding it open, which needs may_unlock, or clear them",
          door.SetHoldSchedule),
    Route("list_holidays", "GET", "/holidays", "The holidays",
          door.EditHolidays, list_of(date), every(date), fixed={"add": (), "remove": ()}),
    Route("edit_holidays", "PATCH", "/holidays", "Add and remove holidays",
          door.EditHolidays, list_of(date), every(date)),

    Route("find_people", "GET", "/people", "A page of people, in the order of their names",
          people.FindPeople, PersonPage),
    Route("add_person", "POST", "/people", "Add a person",
          people.EditPerson, Person, only(Person), fixed=_NEW, creates=True),
    Route("get_person", "GET", "/people/{name}", "One person",
          people.ListPeople, Person, only(Person)),
    Route("edit_person", "PATCH", "/people/{name}",
          'Change hours, dates, groups, cards, PIN or consent. "" clears a setting',
          people.EditPerson, Person, only(Person), fixed=_EXISTING),
    Route("forget_person", "DELETE", "/people/{name}", "Erase a person for good",
          people.Forget),
    Route("rename_person", "PUT", "/people/{name}/name", "Rename a person",
          people.Rename, Person, only(Person)),
    Route("set_standing", "PUT", "/people/{name}/standing", "Allow, suspend or revoke a person",
          people.SetStanding, Person, only(Person)),
    Route("issue_pin", "POST", "/people/{name}/pin", "Give a person a random PIN, shown once",
          people.IssuePin, NewPin, fixed=_EXISTING | {"edit": Edit()}),
    Route("add_card_from_reader", "POST", "/people/{name}/card",
          "Wait for the next card at the reader, and give it to a person. It opens nothing",
          cards.AddCardFromReader, Person, only(Person), fixed=_EXISTING | {"edit": Edit()}),
    Route("cancel_card_wait", "DELETE", "/card-wait", "Stop waiting for a card at the reader",
          cards.CancelCardWait),
    Route("issue_code", "POST", "/codes", "Make a PIN for a guest. It is good for one use, unless "
          "`uses` says otherwise", people.IssuePin, NewPin, _issue_code,
          fixed=_NEW, defaults={"uses": 1},
          hidden=("seen", "pin", "add_cards", "remove_cards", "remove_groups", "entry", "consent"),
          creates=True),

    *FACE_ROUTES,

    Route("edit_many", "POST", "/bulk/edit", "Change many people: all of them or none",
          people.EditMany, Count, count,
          hidden=("add_cards", "remove_cards", "pin", "member_id", "consent")),
    Route("set_standing_of_many", "POST", "/bulk/standing", "Allow, suspend or revoke many people",
          people.SetStandingOfMany, Count, count),
    Route("forget_many", "POST", "/bulk/forget", "Erase many people for good",
          people.ForgetMany, Count, count),

    Route("import_people", "POST", "/bulk/import",
          "Add and change people from the CSV, XLSX or ODS file in the body",
          spreadsheets.ImportFile, spreadsheets.ImportOutcome, spreadsheets.import_file,
          upload=File(limit=MAX_SHEET_BYTES)),
    Route("export_people", "GET", "/people.csv", "Everyone, as CSV that imports back unchanged",
          ExportPeople, File("text/csv"), spreadsheets.export),
    Route("archive_person", "GET", "/people/{name}/archive", "All of a person's data, as one zip",
          WritePersonData, File("application/zip"), spreadsheets.archive),

    Route("list_groups", "GET", "/groups", "The groups",
          groups.ListGroups, list_of(Group), every(Group), hidden=("name",)),
    Route("add_group", "POST", "/groups", "Add a group",
          groups.EditGroup, Group, fixed=_NEW, hidden=("seen", "new_name", "remove_doors"),
          creates=True),
    Route("get_group", "GET", "/groups/{name}", "One group",
          groups.ListGroups, Group, only(Group)),
    Route("edit_group", "PATCH", "/groups/{name}", "Change a group's hours, doors or name",
          groups.EditGroup, Group, fixed={"new": False}),
    Route("remove_group", "DELETE", "/groups/{name}",
          "Remove a group. The answer counts its members who are left with no hours",
          groups.RemoveGroup, Count, count),

    *doors.ROUTES,

    Route("read_journal", "GET", "/journal",
          "A page of the journal: newest first, or with `after` oldest first",
          history.ReadLog, JournalPage, journal.page, hidden=("pictures",)),
    Route("follow_journal", "GET", "/journal/stream", "Each new entry, as a server-sent event",
          journal.Follow, File("text/event-stream"), journal.stream),
    Route("get_snapshot", "GET", "/journal/{id}/snapshot", "An entry's snapshot",
          journal.Snapshot, File("image/jpeg"), journal.snapshot),
    Route("read_audit", "GET", "/audit", "A page of the audit trail, newest first",
          accounts.ReadAudit, accounts.AuditPage),

    *NOTIFICATION_ROUTES,

    Route("who_am_i", "GET", "/me", "This token's name, role and permission",
          accounts.WhoAmI, AccountListing),
    Route("list_administrators", "GET", "/administrators", "The administrators",
          accounts.ListAccounts, list_of(AccountListing), every(AccountListing),
          fixed={"kind": AccountKind.ADMINISTRATOR}),
    Route("add_administrator", "POST", "/administrators", "Add an administrator. Needs may_unlock",
          accounts.AddAdministrator, AccountListing, creates=True),
    Route("edit_administrator", "PATCH", "/administrators/{name}",
          "Change an administrator's role, password or name. Needs may_unlock",
          accounts.EditAdministrator, AccountListing),
    Route("remove_administrator", "DELETE", "/administrators/{name}", "Remove an administrator",
          accounts.RemoveAdministrator),
    Route("list_tokens", "GET", "/tokens", "The tokens' names and roles",
          accounts.ListAccounts, list_of(AccountListing), every(AccountListing),
          fixed={"kind": AccountKind.TOKEN}),
    Route("add_token", "POST", "/tokens", "Make a token, shown once. Giving may_unlock needs it",
          accounts.AddToken, accounts.IssuedToken, creates=True),
    Route("revoke_token", "DELETE", "/tokens/{name}", "Revoke a token",
          accounts.RevokeToken),
]
# fmt: on
