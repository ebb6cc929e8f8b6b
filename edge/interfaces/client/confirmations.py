"""Which of a site's doors go by the change that was just made at their hub."""

from typing import NamedTuple

from edge.interfaces.client.connection import Client
from edge.service.messages.site import GetSite, SiteStatus

_WAIT_SECONDS = 3


class Confirmations(NamedTuple):
    confirmed: list[str]
    missing: list[str]


def confirmations(hub: Client) -> Confirmations:
    """Both are empty unless this is a hub with doors."""
    site = hub.ask(GetSite(_WAIT_SECONDS), SiteStatus) if hub.places.site_marker.exists() else None
    doors = site.doors if site and site.role == "hub" else []
    joined = [door for door in doors if door.state in ("online", "offline")]
    return Confirmations(
        *([d.name for d in joined if d.confirmed is is_so] for is_so in (True, False))
    )
