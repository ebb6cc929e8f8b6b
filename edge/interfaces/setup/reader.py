"""The card reader: which kind of keypad it has, and the number of a new card."""

from contextlib import ExitStack

from edge.control.card_listener import card_listener
from edge.domain.credentials import Card
from edge.hardware.pins import PinError
from edge.hardware.reader import listen
from edge.hardware.wiegand import Key, Keypad, pins_in
from edge.interfaces.client.connection import Client
from edge.interfaces.setup.asking import ask, say
from edge.interfaces.setup.job import Job
from edge.service.messages.door import GetStatus, Status
from edge.store.ownership import as_owner_of
from edge.system.errors import FacelatchError
from edge.system.places import Places
from edge.system.settings.config import WiegandConfig

_TEST_PIN = "654321"  # too easy to be accepted as anyone's
_CARD_SECONDS = 60
_KINDS = ("none", "keys", "card")


def choose_keypad(job: Job, wiring: WiegandConfig) -> None:
    keypad, found = Keypad(), [wiring.keypad]

    def hear(message: Card | Key, time: float) -> None:
        if isinstance(message, Key):
            if keypad.press(message, time) == _TEST_PIN:
                found.append("keys")
                say("  It sends each key. Press Enter.")
        elif _TEST_PIN in pins_in(message):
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
            listen(stack.enter_context(job.header()), wiring, hear)
            say(f"If the reader has a keypad, type {_TEST_PIN}# on it now, to show how it sends.")
        except PinError as error:
            say(f"  {error}")
        kind = ask("Press Enter when done, or say which keypad it has (none/keys/card)", accept)
    job.draft.set("wiegand", {"keypad": kind})
    if kind is None:
        say("  Its kind stays unknown, so the journal will not show the numbers of unknown cards.")


def show_next_card(places: Places) -> None:
    """The door keeps running."""
    Client(places, only_running=True).ask(GetStatus(), Status)
    try:
        with as_owner_of(places.state), card_listener(places) as listener:
            say("Show the card to the reader now.")
            listener.settimeout(_CARD_SECONDS)
            say(listener.recv(64).decode())
    except TimeoutError:
        raise FacelatchError(
            f"no card came in {_CARD_SECONDS} s. Check [wiegand] in door.toml, and the wires."
        ) from None
    except OSError as error:
        raise FacelatchError(
            f"cannot listen in {places.runtime}: {error.strerror}. Use sudo."
        ) from error
