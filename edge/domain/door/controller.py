"""The whole door: its parts, and what each input does to them."""

import math
from collections.abc import Callable

from edge.domain import events
from edge.domain.bolt import BoltReport, BoltState
from edge.domain.credentials import Factor, Reading
from edge.domain.door.alarms import Alarms, Trouble
from edge.domain.door.gate import STALE, Gate
from edge.domain.door.latch import Latch
from edge.domain.door.modes import Modes
from edge.domain.door.position import BOLT_REPORT_SECONDS, DoorPosition
from edge.domain.people import USED_UP
from edge.domain.rules import Mode, Rules
from edge.domain.verdict import Verdict
from edge.system.moment import Moment
from edge.system.settings.config import Config

STUCK_SECONDS = 10.0
_COUNTING_SECONDS = 5.0


class Controller:
    """Call `tick` after every other method, and at `latch.next_deadline`."""

    def __init__(
        self, config: Config, rules: Rules, say: events.Say, look_again: Callable[[float], None]
    ) -> None:
        self._config = config
        self._say = say
        self._modes = Modes(may_hold=config.may_hold)
        self._switches: dict[str, bool] = {}
        self._exit_pressed_at = math.inf
        self._counting: dict[str, float] = {}
        """By a person's id, until when a use of theirs is being saved."""
        self.rules = rules
        self.uses_to_count: list[tuple[events.Unlock, float]] = []
        """Grants, with their times, that wait until a use is on the disk. See `use_counted`."""
        self.mode = Mode.NORMAL
        self.alarms = Alarms(say)
        self.latch = Latch(config.pulse_seconds, say)
        self.gate = Gate(say, look_again, on_request=config.scans_on_request)
        self.bolt = BoltState.UNKNOWN if config.smart_lock else None
        contact, patience = config.door_contact, BOLT_REPORT_SECONDS if self.bolt else 0
        self.position = DoorPosition(contact, self.alarms, patience) if contact else None

    def face(self, verdict: Verdict, now: Moment) -> None:
        self._admit(self.gate.face(verdict, self.rules, now), now)

    def credential(self, reading: Reading, now: Moment) -> None:
        self._admit(self.gate.credential(reading, self.rules, now), now)

    def command(self, by: str, now: Moment) -> bool:
        """One pulse on the owner's word, unless the door is in lockdown."""
        if self.rules.lockdown:
            self._say(events.Deny(Mode.LOCKDOWN.value, by=by))
        else:
            self._pulse(events.Unlock(events.COMMAND, by=by), now.steady)
        return not self.rules.lockdown

    def ring(self, now: float) -> None:
        """A doorbell that is not wired to a pin."""
        self._say(events.Doorbell())
        bell = self._config.mqtt.doorbell if self._config.mqtt else None
        if bell and bell.press_to_scan:
            self._scan(now + bell.seconds)

    def hear_of_bolt(self, report: BoltReport, now: float) -> None:
        if report.state is not self.bolt:
            self.bolt = report.state
            self._say(events.Bolt(report.state, report.by_hand))
            if report.by_hand and report.state is BoltState.UNLOCKED:
                self.gate.lingering.someone_leaves(now)
        for fault in report.faults:
            self._say(events.Fault(fault))
        self.alarms.set(Trouble.SMART_LOCK, report.alarm)

    def use_counted(
        self, grant: events.Unlock, at: float, failure: str | None, now: Moment
    ) -> None:
        self._counting.pop(grant.person_id or "", None)
        late = STALE if now.steady - at > _COUNTING_SECONDS else None
        if refusal := failure or late or self._refusal_after_use(grant.person_id or "", now):
            self._say(events.Deny(refusal, grant.person, person_id=grant.person_id))
        else:
            self._open_for(grant, now)

    def adopt(self, rules: Rules, now: Moment) -> None:
        self.rules = rules
        self.gate.rules_changed(rules, now)
        admitted = self.latch.grant.person_id if self.latch.grant else None
        if rules.lockdown:
            self.latch.end_pulses(Mode.LOCKDOWN.value)
        elif admitted and (refusal := self._refusal_after_use(admitted, now)):
            self.latch.end_pulses(refusal)

    def switch(self, name: str, active: bool, now: float) -> None:
        """A button that is down at the first reading is stuck or miswired, and is no press."""
        pressed = active and self._switches.get(name) is False
        first_reading = name not in self._switches
        self._switches[name] = active
        match name:
            case "exit_button":
                self._exit_pressed_at = now if active else math.inf
                if pressed:
                    self._pulse(events.Unlock(events.EXIT), now)
                    self.gate.lingering.someone_leaves(now + self._config.pulse_seconds)
            case "door_contact":
                if active or not first_reading:
                    self._say(events.Door(active))
                self._door_moved(active, now)
            case "fire":
                self.alarms.set(Trouble.FIRE, "the fire input is active" if active else None)
            case "tamper":
                self.alarms.set(Trouble.TAMPER, "the tamper switch is active" if active else None)
            case "doorbell" if pressed:
                self._say(events.Doorbell())
            case "scan_button" if pressed and self._config.scan_button:
                self._scan(now + self._config.scan_button.seconds)

    def tick(self, now: Moment) -> None:
        mode = self._modes.current(self.rules, now)
        if mode is not self.mode:
            self.mode = mode
            self._say(events.NewMode(mode))
            if mode is Mode.LOCKDOWN:
                self.latch.secure(now.steady)
        fire = self._config.fire_releases and self._switches.get("fire", False)
        held = mode is Mode.HOLD_OPEN
        self.latch.keep_released(events.FIRE, fire)
        self.latch.keep_released(events.HOLD, held)
        if self.position:
            released = self.latch.released or self.bolt is BoltState.UNLOCKED
            self.position.tick(now.steady, released=released, may_stand_open=fire or held)
        self.latch.tick(now.steady)
        self.gate.tick(now.steady)
        stuck = now.steady - self._exit_pressed_at >= STUCK_SECONDS
        self.alarms.set(Trouble.EXIT_STUCK, "it has stayed pressed" if stuck else None)
        paused = " and ".join(
            "PINs" if f is Factor.PIN else "cards" for f in self.gate.paused(now.steady)
        )
        self.alarms.set(Trouble.GUESSING, f"too many wrong {paused}" if paused else None)

    def _scan(self, until: float) -> None:
        self.gate.lingering.asked_in()
        self.gate.scan(until)

    def _admit(self, grant: events.Unlock | None, now: Moment) -> None:
        if grant is None:
            return
        person = self.rules.people[grant.person_id or ""]
        is_open_for_them = self.latch.grant and self.latch.grant.person_id == person.id
        if person.uses_left is None:
            self._open_for(grant, now)
        # A second tap, or their card after their face, is the same visit.
        elif not (is_open_for_them or now.steady <= self._counting.get(person.id, -math.inf)):
            self._counting[person.id] = now.steady + _COUNTING_SECONDS
            self.uses_to_count.append((grant, now.steady))

    def _open_for(self, grant: events.Unlock, now: Moment) -> None:
        self._pulse(grant, now.steady)
        person = self.rules.people.get(grant.person_id or "")
        if person and not person.is_code:  # a courier must not leave the door open for everyone
            self._modes.someone_entered(self.rules, now)

    def _refusal_after_use(self, person_id: str, now: Moment) -> str | None:
        """Their last use is still good for the pulse that it bought."""
        refusal = self.rules.refusal(person_id, None, now.local)
        return None if refusal == USED_UP else refusal

    def _pulse(self, unlock: events.Unlock, now: float) -> None:
        self.latch.pulse(unlock, now)
        if self.position:
            self.position.pulsed()

    def _door_moved(self, is_open: bool, now: float) -> None:
        if self.position and self.position.moved(is_open, now):
            self.latch.end_pulses("door closed", way_out=True)
            self.gate.lingering.door_closed(now)
