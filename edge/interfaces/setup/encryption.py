"""Encryption at rest, for a door that has none yet."""

import sys
from functools import partial
from pathlib import Path

from edge.interfaces.client.at_rest import convert_files
from edge.interfaces.client.connection import Client
from edge.interfaces.setup.asking import ask, choose, say, yes
from edge.interfaces.setup.job import Job
from edge.store.ownership import as_owner_of
from edge.system.at_rest import new_key
from edge.system.at_rest.record import begin_encrypting, read_record
from edge.system.at_rest.source import KeyFile, KeySource
from edge.system.errors import FacelatchError
from edge.system.places import Places

_KINDS = ("file", "command")


def offer_encryption(job: Job) -> None:
    if record := read_record(job.places.state):
        say(f"Encryption is on, with {record.source}. To change that: facelatch encryption")
        return
    say("Faces, pictures and passwords can be encrypted, so that a stolen card gives none away.")
    say("After each start, faces then open the door only once it has read its key.")
    try:
        wanted = yes("Encrypt them?", default=False)
    except EOFError:
        if sys.stdin.isatty():
            raise
        return  # a list of answers may end before this question
    while wanted:
        try:
            source = _ask_source(job.places.state)
        except FacelatchError as error:
            say(f"  {error}")
            wanted = yes("Try another key?", default=True)
        else:
            job.before_saving.append(partial(_begin, job.places.state, source))
            job.afterwards.append(partial(_finish, job.places))
            return


def _ask_source(state: Path) -> KeySource:
    source: KeySource
    if choose("Is the key a file on a USB stick, or from a command?", _KINDS, "file") == "file":
        source = new_key.key_file(ask("The file, which is made if it is absent", Path))
    else:
        source = new_key.key_command(ask("The command", str))
    new_key.check_place(source, state)
    if not isinstance(source, KeyFile) or Path(source.path).exists():
        new_key.fit_material(source, state)
    return source


def _begin(state: Path, source: KeySource) -> None:
    """Before anything is saved, so that no new password reaches the card as it was typed."""
    if new_key.make_if_absent(source, state):
        say(f"Made {source}. Keep a copy of it away from the door.")
    with as_owner_of(state):
        begin_encrypting(state, source)


def _finish(places: Places) -> None:
    convert_files(Client(places, through="setup"), lambda part: say(f"Encrypting the {part}."))
    say("Encryption is on.")
