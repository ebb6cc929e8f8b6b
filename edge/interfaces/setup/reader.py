"""A Wiegand reader: which kind of keypad it has."""

from contextlib import ExitStack

from edge.domain.credentials import Card
from edge.hardware.keypad import Keypad, pins_in
from edge.hardware.pins import PinError
from edge.hardware.reader import Key, Message, Unreadable
from edge.hardware.wiegand import WiegandReader
from edge.interfaces.setup.asking import ask, say
from edge.interfaces.setup.job import Job
from edge.system.errors import FacelatchError
from edge.system.settings.config import WiegandConfig

_TEST_PIN = "654321"  # too easy to be accepted as anyone's
_KINDS = ("none", "keys", "card")


def choose_keypad(job: Job, wiring: WiegandConfig) -> None:
    keypad, found = Keypad(), [wiring.keypad]

    def hear(message: Message, time: float) -> None:
        if isinstance(message, Key):
            if keypad.press(message, time) == _TEST_PIN:
                found.append("keys")
                say("  It sends each key. Press Enter.")
        elif isinstance(message, Unreadable):
            say(f"  It sent {message.what}. Check its format, and that D0 and D1 are not swapped.")
        elif isinstance(message, Card) and _TEST_PIN in pins_in(message):
            found.append("card")
            say("  It sends a whole PIN as one card, so PINs must have 6 or 7 digits. Press Enter.")
        else:
            say(f"  That was a card, or not {_TEST_PIN}. Try again, or see the keypad's manual.")

    def accept(answer: str) -> str | None:
        if answer and answer.lower() not in _KINDS:
            raise FacelatchError("press Enter, or answer none, keys or card.")
        return answer.lower() or found[-1]

    with ExitStack() as stack:
        try:
            WiegandReader(stack.enter_context(job.header()), wiring).start(hear)
            say(f"If the reader has a keypad, type {_TEST_PIN}# on it now, to show how it sends.")
        except PinError as error:
            say(f"  {error}")
        kind = ask("Press Enter when done, or say which keypad it has (none/keys/card)", accept)
    job.draft.set("wiegand", {"keypad": kind})
    if kind is None:
        say("  Its kind stays unknown, so the journal will not show the numbers of unknown cards.")
