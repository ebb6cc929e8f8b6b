"""`facelatch encryption`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from edge.interfaces.cli.options import State, Yes, confirm
from edge.interfaces.cli.reasons import REASON
from edge.interfaces.cli.setup import Settings
from edge.interfaces.client.at_rest import change_key, check_may_change
from edge.interfaces.client.connection import Client
from edge.service.messages.at_rest import ChooseKey
from edge.system.at_rest import new_key
from edge.system.at_rest.record import Stage, read_record
from edge.system.at_rest.source import KeySource
from edge.system.errors import FacelatchError
from edge.system.places import Places
from edge.system.text import printable

log = logging.getLogger(__name__)

app = typer.Typer(
    help="Encrypt faces, pictures and passwords, under a key that is kept off the card.",
    no_args_is_help=True,
)

KeyIsLost = Annotated[
    bool, typer.Option("--key-is-lost", help="Delete whatever the door can no longer decrypt.")
]
_STAGES = {
    Stage.ENCRYPTED: "Encryption is on, with {}.",
    Stage.ENCRYPTING: "Encrypting with {} is unfinished. Run: sudo facelatch encryption on",
    Stage.DECRYPTING: "Decrypting with {} is unfinished. Run: sudo facelatch encryption off",
}


@app.command()
def on(
    key_file: Annotated[
        Path | None,
        typer.Option(metavar="FILE", readable=False, help="On a USB stick. Made if it is absent."),
    ] = None,
    key_command: Annotated[
        str | None, typer.Option(metavar="COMMAND", help="Prints the same key each time.")
    ] = None,
    key_is_lost: KeyIsLost = False,
    yes: Yes = False,
    state: State = None,
    config: Settings = None,
) -> None:
    """Encrypt the door's files, or change their key. The door keeps running."""
    check_may_change(places := Places.of(state, config))
    source = _source(places, key_file, key_command)
    _confirm_loss(key_is_lost, yes)
    if key_file and new_key.make_if_absent(source, places.state):
        print(printable(f"Made {source}. Keep a copy of it away from the door."), flush=True)
    _change(places, ChooseKey(source, key_is_lost), "encrypting")
    print(printable(_STAGES[Stage.ENCRYPTED].format(source)))
    print("The card may keep traces of what it held before. See: facelatch manual encryption")


@app.command()
def off(
    key_is_lost: KeyIsLost = False, yes: Yes = False, state: State = None, config: Settings = None
) -> None:
    """Decrypt the door's files. The door keeps running."""
    check_may_change(places := Places.of(state, config))
    _confirm_loss(key_is_lost, yes)
    _change(places, ChooseKey(None, key_is_lost), "decrypting")
    print("Encryption is off.")


@app.command()
def status(state: State = None) -> None:
    """Say whether encryption is on, and where the key comes from."""
    try:
        record = read_record(Places.of(state).state)
    except PermissionError:
        raise FacelatchError("this user may not read the door's files. Use sudo.") from None
    print(
        printable(_STAGES[record.stage].format(record.source)) if record else "Encryption is off."
    )


def _source(places: Places, file: Path | None, command: str | None) -> KeySource:
    if file and command is None:
        return new_key.key_file(file)
    if command is not None and not file:
        return new_key.key_command(command)
    if not file and (record := read_record(places.state)):
        return record.source
    raise FacelatchError("say where the key is, with either --key-file or --key-command.")


def _confirm_loss(key_is_lost: bool, yes: bool) -> None:
    if key_is_lost:
        confirm("Delete each face, picture and password that is under the lost key?", yes=yes)


def _change(places: Places, request: ChooseKey, verb: str) -> None:
    door = Client(places, reason=REASON.get())
    for setting in change_key(door, request, lambda part: log.info("%s the %s", verb, part)):
        log.warning("`%s` is lost. Set it again in %s, and restart.", setting, places.config)
    if request.key_is_lost:
        log.info("to bring back any faces that were deleted: facelatch restore BACKUP")
