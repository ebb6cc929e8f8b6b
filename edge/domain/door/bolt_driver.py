"""Making a smart lock follow the latch: when to send which command, and what to make of its
reports. Commands can be lost or held up on their way, and none can be called back."""

import math
from enum import Enum, auto

from edge.domain.bolt import BoltOrder, BoltState

START_SECONDS = 2.0
"""A pulse that has not been passed on by now is dropped: its visitor may have gone."""
DOUBT_SECONDS = 60.0
"""A lock that has spoken is awake, and is given this long to work off what was queued for it."""
RETAINED_SECONDS = 300.0
"""After a power cut the broker may hold an old state, and the bridge take this long to start."""
LONGEST_RETRY = 60.0
_QUERY_SECONDS = 2.0

OPENED_LATE = "the smart lock opened after its time, so it is being locked again."
MISSED = f"the smart lock was not opened: it could not be told within {START_SECONDS:g} s."


class Failure(Enum):
    LATE = auto()
    JAMMED = auto()
    SILENT = auto()
    NOT_LOCKED = auto()
    NOT_UNLOCKED = auto()


class BoltDriver:
    def __init__(
        self, pulse_seconds: float, answer_seconds: float, now: float, *, in_doubt: bool = False
    ) -> None:
        """`in_doubt` is what the last driver left behind."""
        self._pulse_seconds = pulse_seconds
        self._answer_seconds = answer_seconds
        self._order = BoltOrder(now)
        self._state = BoltState.UNKNOWN
        self.by_hand = False
        self.faults: list[str] = []

        self._last_pulse = now + pulse_seconds - START_SECONDS
        """The end of the newest pulse that has been passed on or dropped."""
        self._opened = False
        """An unlock has been sent for the release that is in force."""
        self._standing_due = -math.inf

        self._lock_owed_since: float | None = None
        self._lock_due = -math.inf
        self._retry = answer_seconds
        self._opened_late = False

        self._unanswered = int(in_doubt)
        """Unlocks that have not been seen to open it, and so still may."""
        self._unanswered_since = now
        self._written_off_at = math.inf
        self._doubt_until = -math.inf
        self._unconfirmed_until = -math.inf
        """Only a retained message says that it is locked, so the order may have been lost."""

        self._commanded_at = -math.inf
        self._query_due = self._silent_since = self._jammed_since = math.inf

    @property
    def is_settled(self) -> bool:
        return self._lock_owed_since is None and not (self._opened or self._unanswered)

    def is_in_doubt(self, now: float) -> bool:
        """An opening now may be the work of an old command."""
        return bool(self._unanswered) or now < self._doubt_until

    def obey(self, order: BoltOrder, now: float) -> None:
        is_secured = order.secured_at not in (None, self._order.secured_at)
        if self._order.pulse_ends and now >= self._order.pulse_ends:
            self._drop_missed_pulse(now)
        self._order = order
        self.tick(now)
        if is_secured and not self._opened and self._state is not BoltState.LOCKED:
            self._lock_at_once(now)

    def tick(self, now: float) -> None:
        order = self._order
        if order.pulse_ends and self._is_opening(now):  # two visitors need only one unlock
            self._last_pulse = max(self._last_pulse, order.pulse_ends)
        self._drop_missed_pulse(now)
        if not (order.standing and order.releases(now)):
            self._standing_due = -math.inf
        if self._opened and not order.releases(now):
            self._lock_at_once(now)
        if now >= self._written_off_at:
            self._unanswered, self._written_off_at = 0, math.inf

    def connected(self, now: float) -> None:
        """Nothing says what became of the bolt meanwhile, or in a crash, so it is locked."""
        self._standing_due = -math.inf
        self._lock_at_once(now)

    def disconnected(self) -> None:
        self._state, self.by_hand, self._jammed_since = BoltState.UNKNOWN, False, math.inf

    def wants_unlock(self, now: float) -> bool:
        stands = self._order.standing and self._order.releases(now) and now >= self._standing_due
        return stands or self._pulse_is_due(now)

    def unlock_sent(self, now: float) -> None:
        if self._state is BoltState.UNLOCKED and self._lock_owed_since is None:
            self._standing_due = math.inf  # it has no move to report
        else:
            self._unanswered_since = self._unanswered_since if self._unanswered else now
            self._unanswered += 1
            self._written_off_at = math.inf
            self._standing_due = now + self._answer_seconds
        self._last_pulse = max(self._last_pulse, self._order.pulse_ends or -math.inf)
        self._opened, self._lock_owed_since = True, None
        self._opened_late = False
        self._commanded(now)

    def wants_lock(self, now: float) -> bool:
        is_due = self._lock_owed_since is not None and now >= self._lock_due
        return is_due and not self.wants_unlock(now)

    def lock_sent(self, now: float) -> None:
        self._lock_due, self._retry = now + self._retry, min(2 * self._retry, LONGEST_RETRY)
        self._commanded(now)

    def take_query(self, now: float) -> bool:
        """Whether to ask for its state now: a bolt that need not move may say nothing."""
        if now < self._query_due:
            return False
        self._query_due = math.inf
        return self._lock_owed_since is not None or bool(self._unanswered)

    def hear(self, state: BoltState, now: float, *, retained: bool = False) -> None:
        if retained and (self._opened or self._unanswered):
            return  # it may be older than the last unlock
        if state is BoltState.UNLOCKED and now < self._unconfirmed_until and not self._opened:
            self._lock_at_once(now)
        self._unconfirmed_until = now + RETAINED_SECONDS if retained else -math.inf
        before, self._state, self._silent_since = self._state, state, math.inf
        if state is not before:
            is_expected = not self.is_settled or self.is_in_doubt(now)
            is_a_move = before is not BoltState.UNKNOWN and state is not BoltState.JAMMED
            self.by_hand = is_a_move and not is_expected
            self._jammed_since = now if state is BoltState.JAMMED else math.inf
        if state is BoltState.LOCKED:
            self._hear_locked(now)
        elif state is BoltState.UNLOCKED:
            self._hear_unlocked(now, has_moved=before is not state)
        elif not self._opened and self._lock_owed_since is None and self._was_commanded(now):
            self._lock_owed_since = now  # it said "locked" too soon

    def hear_of_jam(self, now: float) -> None:
        """Such a notice outlives its jam, and a gateway repeats it when it starts."""
        if self._was_commanded(now):
            self.hear(BoltState.JAMMED, now)

    def state(self, now: float) -> BoltState:
        return BoltState.UNKNOWN if self.failure(now) is Failure.SILENT else self._state

    def failure(self, now: float) -> Failure | None:
        overdue = now - self._answer_seconds
        owed_since = math.inf if self._lock_owed_since is None else self._lock_owed_since
        unanswered_since = self._unanswered_since if self._unanswered else math.inf
        failures = {
            Failure.SILENT: self._silent_since <= overdue
            and min(owed_since, unanswered_since) < math.inf,
            Failure.JAMMED: self._jammed_since <= overdue,
            Failure.LATE: self._opened_late,
            Failure.NOT_LOCKED: owed_since <= overdue,
            Failure.NOT_UNLOCKED: unanswered_since <= overdue,
        }
        return next((failure for failure, holds in failures.items() if holds), None)

    def _drop_missed_pulse(self, now: float) -> None:
        ends = self._order.pulse_ends
        if ends and ends > self._last_pulse and not self._pulse_is_due(now):
            self._last_pulse = ends
            self.faults.append(MISSED)

    def _is_opening(self, now: float) -> bool:
        is_recent = now - self._commanded_at <= self._answer_seconds / 2
        return self._opened and bool(self._unanswered) and is_recent

    def _pulse_is_due(self, now: float) -> bool:
        ends = self._order.pulse_ends
        if ends is None or ends <= self._last_pulse or not self._order.releases(now):
            return False
        return now - (ends - self._pulse_seconds) <= START_SECONDS

    def _lock_at_once(self, now: float) -> None:
        if self._lock_owed_since is None:
            self._lock_owed_since = now
        self._opened, self._lock_due, self._retry = False, now, self._answer_seconds

    def _commanded(self, now: float) -> None:
        self._commanded_at = now
        self._silent_since = min(self._silent_since, now)
        self._query_due = now + min(_QUERY_SECONDS, self._answer_seconds / 2)

    def _was_commanded(self, now: float) -> bool:
        return now - self._commanded_at <= self._answer_seconds

    def _hear_locked(self, now: float) -> None:
        if not self._opened:
            self._lock_owed_since, self._opened_late = None, False
            if self._unanswered:
                self._written_off_at = min(self._written_off_at, now + DOUBT_SECONDS)

    def _hear_unlocked(self, now: float, *, has_moved: bool) -> None:
        """Unless an old command may be behind it, whoever opened it at the lock is let out."""
        if self._opened:
            self._standing_due = math.inf
        elif not (has_moved and self.is_in_doubt(now)):
            return
        else:
            self._opened_late = True
            self.faults.append(OPENED_LATE)
            self._lock_at_once(now)
        if self._unanswered > 1:
            self._doubt_until = now + DOUBT_SECONDS
        self._unanswered, self._written_off_at = 0, math.inf
