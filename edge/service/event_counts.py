"""How many entries of each kind the journal has taken since the door started."""

import threading
from collections import Counter
from collections.abc import Iterable

from edge.domain import events
from edge.domain.door.gate import STALE
from edge.domain.door.lingering import JUST_LEFT
from edge.domain.people import CLOCK_UNKNOWN, USED_UP, AuthMode, Standing
from edge.domain.rules import STALE_ROSTER, UNKNOWN_PERSON, Mode
from edge.domain.verdict import Reason
from edge.store.entries import KINDS, Entry

_REASONS = {
    *("face", "card", "pin", *AuthMode, events.EXIT, events.FIRE, events.HOLD, events.COMMAND),
    *(*Reason, *Standing, Mode.LOCKDOWN, STALE, STALE_ROSTER, JUST_LEFT, UNKNOWN_PERSON),
    *(CLOCK_UNKNOWN, USED_UP, "expired", "not yet valid", "outside the schedule", "holiday"),
    *("unknown card", "wrong PIN"),
}
"""Any other is counted as "other", so that no number or name can become a label."""


class EventCounts:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        # A counter that first appears at 1 would show Prometheus no increase.
        self._kinds = Counter(dict.fromkeys((("", kind) for kind in KINDS), 0))
        self._reasons: Counter[tuple[str, str, str]] = Counter()

    def add(self, entries: Iterable[Entry]) -> None:
        with self._lock:
            for entry in entries:
                if entry.event in KINDS:
                    self._kinds[entry.door or "", entry.event] += 1
                if entry.event in ("unlock", "deny"):
                    self._reasons[entry.door or "", entry.event, _reason(entry)] += 1

    def by_kind(self) -> list[tuple[str, str, int]]:
        """The door, which is empty for this one, the kind and the count."""
        with self._lock:
            return [(*key, count) for key, count in self._kinds.items()]

    def by_reason(self) -> list[tuple[str, str, str, int]]:
        with self._lock:
            return [(*key, count) for key, count in self._reasons.items()]


def _reason(entry: Entry) -> str:
    reason = "unknown card" if entry.reason.startswith("unknown card") else entry.reason
    return reason if reason in _REASONS else "other"
