"""An OSDP reader: where it is, and its key."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from edge.hardware.osdp.messages import NO_LIBRARY
from edge.interfaces.setup.asking import ask, say, yes
from edge.interfaces.setup.job import Job
from edge.store.ownership import as_owner_of
from edge.store.reader_key import NoKeyError, ReaderKey
from edge.system.errors import FacelatchError
from edge.system.settings.config import ConfigError
from edge.system.settings.osdp import OsdpSettings

_ADAPTERS = Path("/dev/serial/by-id")  # these names outlast a reboot, unlike ttyUSB0


def choose_osdp(job: Job, later: Collection[str]) -> bool:
    """False to ask again."""
    was = job.draft.table("osdp")
    adapter = min(map(str, _ADAPTERS.glob("*")), default="/dev/ttyUSB0")
    values: dict[str, Any] = {}

    def ask_for(key: str, question: str, default: object, remedy: str) -> None:
        def accept(answer: str) -> object:
            value = int(answer) if answer.isdecimal() and len(answer) < 7 else answer
            try:
                job.draft.check("osdp", values | {key: value}, later)
            except ConfigError:
                raise FacelatchError(remedy) from None
            return value

        values[key] = ask(question, accept, was.get(key, default))

    ask_for("device", "The RS-485 adapter", adapter, "give its full path, such as /dev/ttyUSB0.")
    ask_for("address", "The reader's address", 0, "give a number from 0 to 126.")
    ask_for("baud", "Its baud rate", 9600, "give 9600, 19200, 38400, 57600, 115200 or 230400.")
    job.draft.set("osdp", values)
    try:
        _secure(OsdpSettings(**values), job.places.state)
    except (FacelatchError, OSError) as error:
        say(f"  {error}")
        return yes("Keep these settings? The reader opens nothing until it has a key.", False)
    return True


def _secure(settings: OsdpSettings, state: Path) -> None:
    try:
        from edge.hardware.osdp.session import WrongKeyError, try_key
    except ImportError:
        raise FacelatchError(NO_LIBRARY) from None

    store = ReaderKey(state)
    try:
        try_key(settings, store.load())
    except (NoKeyError, WrongKeyError):
        say("The reader needs a key. Put it in its install mode; a new one usually is already.")
    else:
        say("  The reader answers, and has this door's key.")
        return
    say("Whoever listens on its cable while the key is sent can learn it.")
    if not yes("Is this your own reader, with nothing else on the cable?"):
        raise FacelatchError("no key was sent.")
    # Never the old key, which the last reader still holds.
    with as_owner_of(state):
        key = store.prepare()
    try:
        try_key(settings, key, installing=True)
    except WrongKeyError:
        raise FacelatchError(
            "the reader takes no key. Reset it to its install mode, as its manual says. One "
            "without Secure Channel cannot be used."
        ) from None
    try_key(settings, key)
    store.adopt()
    say("  The reader now has a key of its own, and Secure Channel works.")
