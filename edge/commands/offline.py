"""Answering a command in the client's own process, while no daemon runs."""

import getpass
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from edge.commands import messages
from edge.commands.office import Office
from edge.commands.records import Records
from edge.control.interlock import check_fit_for_real_pins
from edge.errors import FacelatchError
from edge.places import Places
from edge.store.ownership import own_state


def answer_offline(
    places: Places, request: messages.Request, line: bytes, file: IO[bytes] | None
) -> bytes:
    starts_a_door = isinstance(request, messages.Install | messages.Restore)
    if not (starts_a_door or places.state.is_dir()):
        raise FacelatchError(
            f"there is no door in {places.state}. Install a bundle, or name the door's directory "
            "with --state."
        )
    with _as_owner_of(places.state), own_state(places.state):
        config = places.read_config()
        records = Records(places, config)
        if config.relay.pin is not None:
            records.bundles.check = lambda manifest: check_fit_for_real_pins(manifest, None, config)
        records.tend()
        answer = Office(records).answer(line, file, getpass.getuser())
        records.scribe.flush()
        return answer


@contextmanager
def _as_owner_of(state: Path) -> Iterator[None]:
    """Files that root wrote would be closed to the daemon."""
    if os.name != "posix" or os.geteuid() != 0 or not state.exists():
        yield
        return
    group, owner = os.getegid(), state.stat()
    os.setegid(owner.st_gid)
    os.seteuid(owner.st_uid)
    try:
        yield
    finally:
        os.seteuid(0)
        os.setegid(group)
