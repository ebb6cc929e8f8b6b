"""Questions, at a terminal or through a pipe. The end of input raises EOFError."""

import getpass
import sys
from collections.abc import Callable, Sequence
from typing import TypeVar

from edge.system.errors import FacelatchError
from edge.system.text import printable

Result = TypeVar("Result")


def say(text: str) -> None:
    print(printable(text), flush=True)


def ask(question: str, accept: Callable[[str], Result], default: object = None) -> Result:
    """Until `accept` raises no FacelatchError. Enter alone gives `default`, if there is one."""
    offer = "" if default is None else str(default)
    while True:
        print(
            printable(f"{question} [{offer}]: " if offer else f"{question}: "), end="", flush=True
        )
        try:
            return accept(_read_line() or offer)
        except FacelatchError as error:
            say(f"  {error}")


def choose(question: str, choices: Sequence[str], default: object = None) -> str:
    def accept(answer: str) -> str:
        fitting = [choice for choice in choices if answer and choice.startswith(answer.lower())]
        if len(fitting) != 1:
            raise FacelatchError(f"answer {', '.join(choices[:-1])} or {choices[-1]}.")
        return fitting[0]

    return ask(f"{question} ({'/'.join(choices)})", accept, default)


def yes(question: str, default: bool | None = None) -> bool:
    offer = {True: "yes", False: "no", None: None}[default]
    return choose(question, ("yes", "no"), offer) == "yes"


def on_when_high(part: str, default: bool | None) -> bool:
    offer = {True: "high", False: "low", None: None}[default]
    return choose(f"Which level switches the {part} on?", ("high", "low"), offer) == "high"


def pin_number(answer: str) -> int:
    digits = answer.lower().removeprefix("gpio").strip()
    if not (digits.isdecimal() and len(digits) <= 2):
        raise FacelatchError("give the GPIO (BCM) number, 2 to 27, not the place on the header.")
    return int(digits)


def ask_unseen(question: str) -> str:
    if sys.stdin.isatty():
        return getpass.getpass(f"{question} (not shown): ").strip()
    return ask(question, str)


def _read_line() -> str:
    line = sys.stdin.buffer.readline()
    if not (line and sys.stdin.isatty()):
        print()  # in place of the echo; the answer itself may hold a password
    if not line:
        raise EOFError
    return line.decode(errors="replace").removeprefix("\ufeff").strip()
