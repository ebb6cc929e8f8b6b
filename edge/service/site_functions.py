"""The site's part of `dispatch.FUNCTIONS`."""

from collections.abc import Callable
from typing import Any

from edge.service import (
    site_admin,
    site_faces,
    site_hub,
    site_joining,
    site_journal,
    site_member,
    site_status,
)
from edge.service.context import Caller, Context
from edge.service.messages import site, site_link

FUNCTIONS: dict[type, Callable[[Context, Caller, Any], object]] = {
    site.CreateSite: site_admin.create,
    site.InviteDoor: site_admin.invite,
    site.RemoveDoor: site_admin.remove,
    site.SetStaleLimit: site_admin.set_stale_limit,
    site.ApproveHeld: site_admin.approve_held,
    site.LockDownDoors: site_admin.lock_down,
    site.UnlockDoor: site_admin.unlock,
    site.GetSite: site_status.site_status,
    site.WriteOffer: site_joining.write_offer,
    site.JoinSite: site_joining.join,
    site.LeaveSite: site_joining.leave,
    site_link.AdmitDoor: site_joining.admit_door,
    site_link.StartEpoch: site_hub.start_epoch,
    site_link.FollowRules: site_hub.follow_rules,
    site_link.TakeReport: site_hub.take_report,
    site_link.AwaitUnlocks: site_hub.await_unlocks,
    site_link.ClaimUnlock: site_hub.claim_unlock,
    site_link.FinishUnlock: site_hub.finish_unlock,
    site_link.GetSiteRole: site_member.site_role,
    site_link.ApplyRoster: site_member.apply_roster,
    site_link.AdoptFaces: site_member.adopt_faces,
    site_link.ReadUnsent: site_journal.read_unsent,
    site_link.RenewLease: site_member.renew_lease,
    site_link.NextFaceOffer: site_faces.next_offer,
    site_link.TakeFaceOffer: site_faces.take_offer,
}
