"""The API's routes for a site of many doors."""

from edge.interfaces.api.route import Route
from edge.service.messages import site

# fmt: off
ROUTES = [
    Route("get_site", "GET", "/site", "Every door, and whether it has confirmed every change",
          site.GetSite, site.SiteStatus),
    Route("invite_door", "POST", "/site/doors", "Make the code with which a door joins",
          site.InviteDoor, site.DoorInvitation, creates=True),
    Route("remove_door", "DELETE", "/site/doors/{name}", "Cut a door off", site.RemoveDoor),
    Route("unlock_door", "POST", "/site/doors/{name}/unlock",
          "Release one door for one pulse. Needs may_unlock", site.UnlockDoor),
    Route("approve_held", "POST", "/site/doors/{name}/approval",
          "Approve what a door holds back since the hub was restored", site.ApproveHeld),
    Route("lock_down_doors", "PUT", "/site/lockdown",
          "Order or end a lockdown, at one door or with no name at all", site.LockDownDoors),
    Route("set_stale_limit", "PUT", "/site/stale-limit",
          "Limit how long a door admits people with no word from the hub", site.SetStaleLimit),
]
# fmt: on
