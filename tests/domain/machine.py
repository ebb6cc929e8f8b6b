"""Random lives of a door, beside a plain account of when it may, and must, be released."""

import math
from datetime import timedelta

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from edge.domain.people import AuthMode, Standing
from edge.domain.schedule import parse_schedule
from edge.domain.verdict import Reason
from tests.domain.bench import WIRED, Bench, person

PULSE = 3
MORNING = parse_schedule("daily 06:00-13:00")
CARDS = {"any": "0:1", "both": "0:2", "faceless": "0:3", "morning": "0:4", "waiting": "0:5"}
PEOPLE = {
    name: person(name, CARDS[name], **fields)
    for name, fields in {
        "any": {},
        "both": {"auth_mode": AuthMode.FACE_AND_CARD},
        "faceless": {"auth_mode": AuthMode.CARD_OR_PIN},
        "morning": {"schedule": MORNING},
        "waiting": {"approved": False},
    }.items()
}
ALONE = {"any": "face card pin", "faceless": "card pin", "morning": "face card pin"}
names = st.sampled_from([*PEOPLE, "stranger"])
modes = st.sampled_from(["normal", "hold", "lockdown"])


class DoorLife(RuleBasedStateMachine):
    steps = 0

    @initialize(maglock=st.booleans(), may_hold=st.booleans(), on_request=st.booleans())
    def wire(self, maglock, may_hold, on_request):
        lock = {"kind": "fail-safe" if maglock else "fail-secure", "continuous_duty": may_hold}
        people = PEOPLE.values()
        self.bench = Bench(people, lock=lock, scan_button={"pin": 10} if on_request else None)
        self.maglock, self.may_hold = maglock, may_hold
        self.active = dict.fromkeys(self.bench.config.switches(), False)
        self.barred, self.shown = set(), {}
        self.lockdown = self.scheduled = self.entered = False
        self.scan_until = -math.inf if on_request else math.inf
        self.grant_until = self.exit_until = self.way_out_until = self.hold_until = -math.inf

    def is_morning(self):
        return self.bench.clock_known and 6 <= self.bench.local.hour < 13

    def present(self, name, factor):
        now = self.bench.steady
        if self.lockdown or name in self.barred or (name == "morning" and not self.is_morning()):
            return
        self.shown[name, factor] = now
        if (name, factor) == ("both", "card"):
            self.scan_until = max(self.scan_until, now + 20)
        pair = all(now - self.shown.get(("both", f), -math.inf) <= 20 for f in ("face", "card"))
        if factor in (ALONE | {"waiting": "card pin"}).get(name, "") or (name == "both" and pair):
            self.grant_until = now + PULSE
            self.entered = self.scheduled and self.is_morning()

    @rule(
        name=names,
        age=st.sampled_from([0, 0, 0, 0.9, 1.1, -0.1, math.nan]),
        reason=st.just(Reason.MATCH) | st.sampled_from(Reason),
    )
    def face(self, name, age, reason):
        self.bench.face(name, age, reason)
        if reason is Reason.MATCH and 0 <= age <= 1 and self.bench.steady - age <= self.scan_until:
            self.present(name, "face")

    @rule(name=names, factor=st.sampled_from(["card", "pin"]))
    def credential(self, name, factor):
        self.bench.show(CARDS.get(name, "9:9") if factor == "card" else name.encode())
        self.present(name, factor)

    @rule(factors=st.lists(st.sampled_from(["face", "card", "pin"]), min_size=2, max_size=3))
    def show_several(self, factors):
        for factor in factors:
            if factor == "face":
                self.face("both", 0, Reason.MATCH)
            else:
                self.credential("both", factor)

    @rule(mode=modes)
    def leave_as_the_mode_changes(self, mode):
        self.flip("exit_button")
        self.flip("exit_button")
        self.set_mode(mode)

    @rule(name=st.sampled_from(sorted({*WIRED, "scan_button"} - {"lock"})))
    def flip(self, name):
        if name not in self.active:
            return
        self.active[name] = not self.active[name]
        self.bench.switch(name, self.active[name])
        if name == "exit_button" and self.active[name]:
            self.exit_until = self.way_out_until = self.bench.steady + PULSE
        if name == "door_contact" and not self.active[name]:
            self.way_out_until = -math.inf
        if name == "scan_button" and self.active[name]:
            self.scan_until = max(self.scan_until, self.bench.steady + 10)

    @rule(seconds=st.sampled_from([0.01, 1, 2.99, 3, 11, 21, 600, 3600, 43200]))
    def wait(self, seconds):
        self.bench.wait(seconds)

    @rule(hours=st.integers(-100, 100), known=st.booleans())
    def step_clock(self, hours, known):
        self.bench.local += timedelta(hours=hours)
        self.bench.clock_known = known
        self.bench.wait(0)

    @rule(mode=modes)
    def set_mode(self, mode):
        self.lockdown, self.entered = mode == "lockdown", False
        self.bench.set_mode(lockdown=self.lockdown, hold=600 if mode == "hold" else None)
        self.hold_until = self.bench.steady + 600 if mode == "hold" else -math.inf
        if self.lockdown:
            self.grant_until = -math.inf

    @rule(scheduled=st.booleans())
    def schedule_hold(self, scheduled):
        self.scheduled = scheduled
        self.bench.change(hold_schedule=MORNING if scheduled else None)

    @rule(name=st.sampled_from(sorted(PEOPLE)), standing=st.sampled_from(Standing))
    def set_standing(self, name, standing):
        self.bench.edit(name, standing=standing)
        (self.barred.discard if standing is Standing.ALLOWED else self.barred.add)(name)

    @rule()
    def command(self):
        self.bench.door.command("owner", self.bench.now)
        self.bench.wait(0)
        if not self.lockdown:
            self.grant_until = self.bench.steady + PULSE

    @rule()
    def restart(self):
        self.bench.door.latch.shut()
        self.bench.start(self.bench.door.rules, **self.active)
        self.grant_until = self.exit_until = self.way_out_until = -math.inf
        self.entered = False

    @invariant()
    def released_only_for_cause_and_always_for_the_way_out(self):
        DoorLife.steps += 1
        now = self.bench.steady
        self.entered &= self.scheduled and self.is_morning()
        fire = self.active["fire"] and self.maglock
        held = self.may_hold and not self.lockdown and (now < self.hold_until or self.entered)
        if self.bench.released:
            assert fire or held or now < max(self.grant_until, self.exit_until)
        else:
            assert not fire
            assert now >= self.way_out_until

    @invariant()
    def the_events_tell_the_truth(self):
        moves = [event.kind for event in self.bench.events if event.kind in ("unlock", "lock")]
        assert self.bench.released == (moves[-1:] == ["unlock"])


def explore(examples):
    """Returns the number of steps that were checked."""
    DoorLife.steps = 0
    seeded = settings(
        max_examples=examples,
        stateful_step_count=60,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(DoorLife, settings=seeded)
    return DoorLife.steps
