"""Normal, hold open or lockdown."""

from edge.access.moment import Moment
from edge.access.rules import Mode, Rules
from edge.access.schedule import covers


class Modes:
    def __init__(self, *, may_hold: bool) -> None:
        self._may_hold = may_hold
        self._entered = False
        self._called_off = False

    def current(self, rules: Rules, now: Moment) -> Mode:
        if not _in_hold_hours(rules, now):
            self._entered = False
            self._called_off &= now.local is None
        if rules.lockdown:
            return Mode.LOCKDOWN
        held = self._entered or (rules.hold and rules.hold.left(now))
        return Mode.HOLD_OPEN if held and self._may_hold else Mode.NORMAL

    def someone_entered(self, rules: Rules, now: Moment) -> None:
        """A schedule alone never unlocks an empty building."""
        self._entered = _in_hold_hours(rules, now) and not self._called_off

    def owner_chose(self, rules: Rules, now: Moment) -> None:
        """A mode set by hand replaces the schedule for the rest of those hours."""
        self._entered, self._called_off = False, _in_hold_hours(rules, now)


def _in_hold_hours(rules: Rules, now: Moment) -> bool:
    schedule = rules.hold_schedule
    return bool(schedule and now.local and covers(schedule, now.local, rules.holidays))
