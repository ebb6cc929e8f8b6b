"""The part of `facelatch people` that deals in pictures."""

import io
import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from edge.commands import messages
from edge.commands.client import Client
from edge.commands.faces import add_face, exported_portraits
from edge.errors import FacelatchError
from edge.private import write_private
from edge.recognition.camera.folders import expand
from edge.store.refit import MAX_UPLOADED_FILES
from edge.text import printable
from edge.vision.sights import Capture

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.15


def enrol(door: Client, request: messages.AddFace, photos: Sequence[str]) -> messages.Listing:
    """With no photos, from the door's camera."""
    paths = [path for given in photos for path in expand(given)]
    if len(paths) > MAX_UPLOADED_FILES:
        raise FacelatchError(f"give at most {MAX_UPLOADED_FILES} files, not {len(paths):,}.")
    with ExitStack() as stack:
        files = [(path, stack.enter_context(Path(path).open("rb"))) for path in paths]
        enrolled = add_face(door, request, files or list(_captured(door)))
    for label, problem in enrolled.left_out.items():
        log.info("left out %s: %s", label, problem)
    if enrolled.person:
        return enrolled.person
    if enrolled.resembles:
        raise FacelatchError(
            printable(f"this face looks like {enrolled.resembles}, so nothing was saved. ")
            + "If it is someone else, add --despite-likeness."
        )
    raise FacelatchError("no usable face. Give photos that show it alone and from the front.")


def export(door: Client, folder: Path) -> int:
    """Returns how many people it wrote."""
    if folder.exists() and any(folder.iterdir()):
        raise FacelatchError(f"{folder} is not empty. Name a new folder.")
    folder.mkdir(mode=0o700, exist_ok=True)
    for person, name, jpeg in exported_portraits(door):
        (folder / person).mkdir(mode=0o700, exist_ok=True)
        with write_private(folder / person / name) as file:
            file.write(jpeg)
    return len(list(folder.iterdir()))


def _captured(door: Client) -> Iterator[tuple[str, IO[bytes]]]:
    door.ask(messages.StartCapture())
    hint = None
    while capture := door.ask(messages.GetCapture(), Capture | None):
        if capture.done and not capture.portraits:
            raise FacelatchError(f"{capture.hint}.")
        if capture.done:
            yield from (("camera", io.BytesIO(jpeg)) for jpeg in capture.portraits)
            return
        if capture.hint != hint:
            log.info("%s", hint := capture.hint)
        time.sleep(_POLL_SECONDS)
    raise FacelatchError("the capture was interrupted. See `facelatch status`, and try again.")
