"""A running door with everything wired to it, worked as a visitor and an owner would."""

import time
from typing import Any

from edge.domain.edits import Edit
from edge.interfaces.client.connection import Client
from edge.service.messages.door import GetStatus, Status
from edge.service.messages.history import Log, ReadLog
from edge.service.messages.people import EditPerson
from edge.store.entries import PAGE, Entry, Query
from tests.rig.board import Board, Daemon, Event, wait_until

EXIT, CONTACT, FIRE, TAMPER, BELL, SCAN = 5, 6, 7, 8, 9, 10
GREEN, RED, BUZZER, LAMP, D0, D1 = 20, 21, 22, 23, 24, 25
SENSORS = (CONTACT, FIRE, TAMPER)
_DEBOUNCE_SECONDS = 0.03

PARTS = f"""
[lock]
kind = "fail-safe"
continuous_duty = true
[exit_button]
pin = {EXIT}
[door_contact]
pin = {CONTACT}
[fire]
pin = {FIRE}
[tamper]
pin = {TAMPER}
[doorbell]
pin = {BELL}
[green_led]
pin = {GREEN}
[red_led]
pin = {RED}
[buzzer]
pin = {BUZZER}
[lamp]
pin = {LAMP}
seconds = 1
[wiegand]
d0 = {D0}
d1 = {D1}
"""


class Porch:
    daemon: Daemon

    def __init__(self, board: Board, pulse: float = 0.3, parts: str = "") -> None:
        self.board = board
        self.pulse = pulse
        self.owner = Client(board.places, only_running=True)
        board.wire(pulse=pulse, parts=PARTS + parts)
        for pin in SENSORS:
            board.ground(pin)

    def start(self, until: str = "ready") -> Event:
        self.daemon = self.board.start()
        return self.daemon.expect(until)

    def kill(self) -> None:
        self.daemon.process.kill()
        self.daemon.process.wait()

    def mark(self) -> int:
        """For `Daemon.saw`."""
        return len(self.daemon.events)

    def press(self, pin: int, until: str, **fields: object) -> Event:
        # However busy the machine, the daemon must first see the button at rest. Its loop reads
        # the switches after each command.
        for pause in (0, _DEBOUNCE_SECONDS, 0, 0):
            self.status()
            time.sleep(pause)
        self.board.ground(pin)
        event = self.daemon.expect(until, **fields)
        self.board.ground(pin, False)
        return event

    def press_exit(self) -> None:
        self.press(EXIT, "unlock", reason="exit button", relay="on")

    def pulse_length(self) -> float:
        """Wait for the door to lock, and say how long the pin was on."""
        self.daemon.expect("lock", relay="off")
        (opened, on), (locked, off) = self.board.changes()[-2:]
        assert (on, off) == (1, 0)
        return float(locked - opened)

    def leave(self) -> float:
        self.press_exit()
        return self.pulse_length()

    def show_card(self, number: int, data_bits: int = 24) -> None:
        data = f"{number:0{data_bits}b}"
        first, second = data[: data_bits // 2], data[data_bits // 2 :]
        self.board.send_bits(D0, D1, f"{first.count('1') % 2}{data}{1 - second.count('1') % 2}")

    def enter(self, card: int) -> None:
        self.show_card(card)
        self.daemon.expect("unlock", reason="card", relay="on")
        self.pulse_length()

    def refusal(self, card: int) -> str:
        self.show_card(card)
        return str(self.daemon.expect("deny", box=None)["reason"])

    def type_keys(self, keys: str) -> None:
        for key in keys:
            self.board.send_bits(D0, D1, f"{'0123456789*#'.index(key):04b}")

    def add(self, name: str, card: int, **settings: Any) -> None:
        edit = Edit(add_cards=(str(card),), **settings)
        self.owner.ask(EditPerson(name, edit, new=True))

    def status(self) -> Status:
        return self.owner.ask(GetStatus(), Status)

    def journal(self) -> list[Entry]:
        return self.owner.ask(ReadLog(Query(limit=PAGE)), Log).entries

    def wait_for_calm(self) -> None:
        wait_until(lambda: (status := self.status()).watching and not status.alarms)
