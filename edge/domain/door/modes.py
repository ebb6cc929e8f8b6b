"""Normal, hold open or lockdown."""

from msgspec.structs import replace

from edge.domain.rules import Hold, Mode, Rules
from edge.domain.schedule import covers, end_of_hours
from edge.system.moment import Moment


class Modes:
    def __init__(self, *, may_hold: bool) -> None:
        self._may_hold = may_hold
        self._entered = False

    def current(self, rules: Rules, now: Moment) -> Mode:
        self._entered = self._entered and _in_hold_hours(rules, now)
        if rules.lockdown:
            return Mode.LOCKDOWN
        held = self._entered or (rules.hold and rules.hold.left(now))
        return Mode.HOLD_OPEN if held and self._may_hold else Mode.NORMAL

    def someone_entered(self, rules: Rules, now: Moment) -> None:
        """A schedule alone never unlocks an empty building."""
        self._entered = _in_hold_hours(rules, now)


def with_mode(rules: Rules, mode: Mode, seconds: float, now: Moment) -> Rules:
    unix = now.local.timestamp() if now.local else None
    if rules.hold_schedule and now.local:
        end = end_of_hours(rules.hold_schedule, now.local, rules.holidays)
        rules = replace(rules, schedule_off_until=end)
    hold = Hold(seconds, now.boot, now.steady, unix) if mode is Mode.HOLD_OPEN else None
    own = rules.membership and replace(rules.membership, locked_by_hub=False)
    return replace(rules, membership=own, lockdown=mode is Mode.LOCKDOWN, hold=hold)


def _in_hold_hours(rules: Rules, now: Moment) -> bool:
    if rules.lockdown or not (rules.hold_schedule and now.local):
        return False
    called_off = now.local.timestamp() < rules.schedule_off_until
    return not called_off and covers(rules.hold_schedule, now.local, rules.holidays)
