"""What encryption costs a large door: `python -m benchmarks.encryption BUNDLE`."""

import secrets
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from edge.interfaces.client.at_rest import change_key
from edge.interfaces.client.connection import Client
from edge.recognition.bundle.archive import model_tag, read_manifest
from edge.service.gallery_loader import load_gallery
from edge.service.messages.at_rest import ChooseKey
from edge.service.messages.imports import Install, Installed
from edge.store.templates import FaceOwner, TemplateStore
from edge.system.at_rest.source import KeyFile
from edge.system.places import Places
from edge.system.private import SHARED_MEMORY

FACES = 20_000


def report(what: str, work: Callable[[], object], runs: int = 1) -> None:
    spans = []
    for _ in range(runs):
        began = time.process_time()
        work()
        spans.append(time.process_time() - began)
    print(f"{what}: {min(spans):.2f} s of processor time")


def measure(bundle: Path, places: Places, key: Path) -> None:
    door, store = Client(places), TemplateStore(places.state)
    with bundle.open("rb") as file:
        door.ask(Install(bundle.name), Installed, file)
    vector, owner = next(v for _, v in store.vectors(None) if v), FaceOwner("", "", None)
    model = model_tag(read_manifest(places.bundle))
    store.add(model, ((f"{number:016x}", owner, vector) for number in range(FACES)))
    report(
        f"Load {FACES:,} templates of {len(vector):,} bytes", lambda: load_gallery(places.bundle), 3
    )
    key.write_text(secrets.token_hex(32))
    report("Encrypt them", lambda: change_key(door, ChooseKey(KeyFile(str(key))), lambda _: None))
    report("Load them encrypted", lambda: load_gallery(places.bundle), 3)


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as state,
        tempfile.TemporaryDirectory(dir=SHARED_MEMORY) as stick,
    ):
        measure(Path(sys.argv[1]), Places.of(Path(state)), Path(stick, "key"))
