"""The door's state machine on a pretend clock."""

from datetime import UTC, datetime, timedelta

import msgspec
from msgspec.structs import replace

from edge.domain.credentials import Card, Face, Pin, Reading, parse_card
from edge.domain.door.controller import Controller
from edge.domain.door.modes import with_mode
from edge.domain.people import Person, Roster
from edge.domain.rules import Mode, Rules
from edge.domain.verdict import Reason, Verdict
from edge.system.moment import Moment
from edge.system.settings.config import Config

MONDAY_NOON = datetime(2027, 3, 1, 12, tzinfo=UTC)


def person(name, card=None, *, approved=True, **fields):
    """Their id, their face's id and their PIN's hash all spell their name."""
    cards, pin = (Card(card),) if card else (), Pin(name.lower().encode(), b"")
    return Person(
        name, name, cards=cards, pin=pin, face=Face(f"face of {name}", approved), **fields
    )


ANN = person("Ann", "1:1")
WIRED = {
    "exit_button": {"pin": 5},
    "door_contact": {"pin": 6},
    "fire": {"pin": 7},
    "tamper": {"pin": 8},
    "doorbell": {"pin": 9},
    "lock": {"continuous_duty": True},
}


class Bench:
    def __init__(self, people=None, **tables):
        self.config = msgspec.convert(WIRED | tables, Config)
        self.steady, self.local, self.clock_known, self.boot = 100.0, MONDAY_NOON, True, "first"
        self.events, self.looks = [], []
        self.start(Rules(people=Roster(people or [ANN, person("Bob")])))

    def start(self, rules, **active):
        self.door = Controller(self.config, rules, self.events.append, self.looks.append)
        self.door.gate.lingering.vision_started(self.steady)
        for name in self.config.switches():
            self.switch(name, active.get(name, False))

    @property
    def now(self):
        return Moment(self.steady, self.local if self.clock_known else None, self.boot)

    @property
    def released(self):
        return self.door.latch.released

    @property
    def alarms(self):
        return set(self.door.alarms.active)

    def last(self, kind):
        return next(event for event in reversed(self.events) if event.kind == kind)

    def wait(self, seconds):
        self.steady += seconds
        self.local += timedelta(seconds=seconds)
        self.door.tick(self.now)

    def face(self, name, age=0.0, reason=Reason.MATCH):
        verdict = Verdict(reason, self.steady - age, f"face of {name}", 7.0, (1, 2, 3, 4))
        self.door.face(verdict, self.now)
        self.wait(0)

    def show(self, credential):
        """A card's number, or a PIN's hash."""
        is_pin = isinstance(credential, bytes)
        reading = (
            Reading(pins=(Pin(credential, b""),)) if is_pin else Reading(parse_card(credential))
        )
        self.door.credential(reading, self.now)
        self.wait(0)

    def switch(self, name, active):
        self.door.switch(name, active, self.steady)
        self.wait(0)

    def press(self, name):
        self.switch(name, True)
        self.switch(name, False)

    def change(self, **fields):
        self.door.adopt(replace(self.door.rules, **fields), self.now)
        self.wait(0)

    def edit(self, name, **fields):
        people = self.door.rules.people
        self.change(people=people.updated([replace(people[name], **fields)]))

    def set_mode(self, *, lockdown=False, hold=None):
        mode = Mode.LOCKDOWN if lockdown else Mode.HOLD_OPEN if hold else Mode.NORMAL
        self.door.adopt(with_mode(self.door.rules, mode, hold, self.now), self.now)
        self.wait(0)
