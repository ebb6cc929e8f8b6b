"""Hubs and doors whose files are written directly, which is quicker than joining one by one."""

import math
import os
import socket
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from edge.domain.credentials import Face, card_of
from edge.domain.names import new_face_id, new_person_id
from edge.domain.people import Person, Roster
from edge.domain.rules import Rules
from edge.domain.site_records import Contact, Hub, Membership, SiteDoor
from edge.interfaces.client.connection import Client
from edge.interfaces.site.keys import new_hub_keys
from edge.recognition.bundle.archive import model_tag, read_manifest
from edge.recognition.bundle.contents import load_bundle
from edge.service.messages.site import GetSite, SiteStatus
from edge.store.rules import RulesStore
from edge.store.templates import FaceOwner, TemplateStore
from edge.system.errors import FacelatchError
from edge.system.places import Places
from edge.system.processes import module_command

MODELS = Path(os.environ.get("SHARED", "../shared"), "models")


def spare_address() -> str:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return f"127.0.0.1:{spare.getsockname()[1]}"


def stage(hub: Path, address: str, doors: Sequence[Path], people: int, *, faces: bool) -> list[str]:
    """Returns the people's ids. The nth has the card n + 1. Templates are random bytes."""
    keys, members = new_hub_keys(), {}
    for number, state in enumerate(doors):
        door = SiteDoor(
            f"{number:016x}", f"door-{number}", os.urandom(32), os.urandom(16).hex(), True
        )
        members[door.id] = door
        contact = Contact(
            address, keys.certificate, keys.public_key, door.id, door.name, door.key, door.password
        )
        _write(state, Rules(generation=1, membership=Membership(contact)))
    roster = Roster(
        Person(
            new_person_id(),
            f"Member {number}",
            cards=(card_of(number + 1),),
            face=Face(new_face_id()) if faces else None,
        )
        for number in range(people)
    )
    _write(hub, Rules(generation=1, people=roster, hub=Hub("hub", address, address, keys, members)))
    if faces:
        bundle = Places.of(hub).bundle
        command = [*module_command("edge"), "starter", "-o", str(bundle), "--models", str(MODELS)]
        subprocess.run(command, check=True, capture_output=True)
        size = 4 * sum(math.prod(c.shape[1:]) for c in load_bundle(bundle).matcher.templates)
        print(f"The model has {bundle.stat().st_size >> 20} MB, and a template {size:,} bytes.")
        templates = (
            (person.face.id, FaceOwner(person.id, person.name, None), os.urandom(size))
            for person in roster.values()
            if person.face
        )
        TemplateStore(hub).add(model_tag(read_manifest(bundle)), templates)
    return list(roster)


def all_confirmed(hub: Client) -> Callable[[], bool]:
    def check() -> bool:
        with suppress(FacelatchError):
            return all(door.confirmed for door in hub.ask(GetSite(1), SiteStatus).doors)
        return False

    return check


def _write(state: Path, rules: Rules) -> None:
    state.mkdir(parents=True, exist_ok=True)
    RulesStore(Places.of(state)).rewrite(rules)
