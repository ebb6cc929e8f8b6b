"""The page's sections, and the screens that each has a tab for. The first is the section's own."""

from typing import NamedTuple

from flask import request

from edge.interfaces.web.site import may, site


class Screen(NamedTuple):
    label: str
    endpoint: str
    needs: str = "GetStatus"
    """Only those who may make this request are offered it."""
    needs_site: bool = False


_SECTIONS = {
    "door": (Screen("Door", "door.page"), Screen("Doors", "doors.page", needs_site=True)),
    "people": (
        Screen("People", "people.everyone"),
        Screen("Groups", "groups.page"),
        Screen("Codes", "codes.page", "IssuePin"),
        Screen("Invitations", "invitations.page", "Invite"),
        Screen("Spreadsheet", "spreadsheets.page", "ImportPeople"),
    ),
    "journal": (
        Screen("Journal", "journal.page"),
        Screen("Audit trail", "audit.page", "ReadAudit"),
    ),
    "health": (Screen("Health", "system.health", "GetView"),),
    "system": (
        Screen("System", "system.page"),
        Screen("Administrators", "accounts.administrators", "ListAccounts"),
        Screen("API tokens", "accounts.tokens", "ListAccounts"),
        Screen("Notifications", "notifications.page", "ListRecipients"),
        Screen("Your password", "accounts.mine"),
    ),
}


def sections() -> dict[str, list[Screen]]:
    """As the signed-in administrator's role leaves them."""
    has_site = site.places.site_marker.exists()
    offered = {
        name: [s for s in screens if may(s.needs) and (has_site or not s.needs_site)]
        for name, screens in _SECTIONS.items()
    }
    return {name: screens for name, screens in offered.items() if screens}


def section_with_a_tab() -> str | None:
    """For the screen that is asked for."""
    for name, screens in _SECTIONS.items():
        if any(screen.endpoint == request.endpoint for screen in screens):
            return name
    return None
