"""What going back to the copy from before an upgrade would undo."""

from edge.service.audit import audit_entry
from edge.service.messages.accounts import AuditEntry
from edge.store import upgrade_copy
from edge.store.rules import CHANGES_KEPT, RulesStore
from edge.system.places import Places

_ROUTINE = ("site started", "site stopped", "copy is current")
"""A hub and its doors record these by themselves, and none concerns who may enter."""
_KEPT = "notifications "
"""How a change to a recipient begins. Going back leaves those as they are."""


def changes_since_upgrade(places: Places) -> tuple[list[AuditEntry], bool]:
    """Oldest first, and whether that is all of them. With damaged rules, nobody can tell."""
    copy, store = upgrade_copy.folder(places.state), RulesStore(places)
    old, now = RulesStore(Places.of(copy)).load(), store.load()
    changes = store.changes(old.generation, CHANGES_KEPT)
    is_all = now.lost == old.lost and len(changes) == now.generation - old.generation
    notable = (change for change in changes if _is_undone(change.action))
    return [audit_entry(change, now) for change in notable], is_all


def _is_undone(action: str) -> bool:
    return action not in _ROUTINE and not action.startswith(_KEPT)
