"""Answering a command in the client's own process, while no daemon runs."""

import getpass
from typing import IO

from msgspec.structs import replace

from edge.control.interlock import check_fit_for_real_pins
from edge.service import dispatch
from edge.service.at_rest import NEED_THE_KEY
from edge.service.context import Context
from edge.service.maintenance import Maintenance
from edge.service.messages.base import Request
from edge.service.messages.imports import Install, Restore
from edge.service.messages.site import CreateSite, WriteOffer
from edge.store.ownership import as_owner_of, own_state
from edge.system.at_rest.source import PATIENCE_SECONDS
from edge.system.errors import FacelatchError
from edge.system.places import Places
from edge.system.settings.config import KEEP_EVERYTHING

_BRIEF_SECONDS = 3.0  # a key command that hangs must not hold up a revocation for long


def answer_offline(places: Places, request: Request, line: bytes, file: IO[bytes] | None) -> bytes:
    starts_a_door = isinstance(request, Install | Restore | CreateSite | WriteOffer)
    if not (starts_a_door or places.state.is_dir()):
        raise FacelatchError(
            f"there is no door in {places.state}. Install a bundle, or name the door's directory "
            "with --state."
        )
    config = places.read_config()
    with as_owner_of(places.state), own_state(places.state):
        # The daemon may have run with another file, and more generous limits.
        door = Context(places, replace(config, journal=KEEP_EVERYTHING))
        if config.has_lock:
            door.gallery.check = lambda manifest: check_fit_for_real_pins(manifest, None, config)
        if door.key.is_missing:
            door.key.fetch(
                PATIENCE_SECONDS if isinstance(request, NEED_THE_KEY) else _BRIEF_SECONDS
            )
        Maintenance(door).run_once()
        answer = dispatch.answer(door, line, file, getpass.getuser())
        door.writer.flush()
        return b"".join(answer)
