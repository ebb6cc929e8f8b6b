"""The part of `facelatch people` that deals in pictures."""

import io
import logging
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, BinaryIO

import typer
from msgspec.structs import replace

from edge.domain.live_view import Capture
from edge.interfaces.cli.options import confirm
from edge.interfaces.cli.portraits import drawn
from edge.interfaces.client.connection import Client
from edge.interfaces.client.faces import add_face, exported_portraits
from edge.recognition.camera.folders import expand
from edge.service.face_jobs import MAX_UPLOADED_FILES
from edge.service.messages.faces import (
    AddFace,
    Doubtable,
    Doubts,
    GetCapture,
    StartCapture,
    is_doubted,
)
from edge.service.messages.people import Listing
from edge.system.errors import FacelatchError
from edge.system.private import write_private
from edge.system.text import printable

log = logging.getLogger(__name__)

WAITS_AT_HUB = "it counts once it is approved at the hub: facelatch invitations approve NAME."
_POLL_SECONDS = 0.15


def enrol(door: Client, request: AddFace, photos: Sequence[str], *, yes: bool) -> Listing:
    """With no photos, from the door's camera. At a terminal, it shows the portraits and asks."""
    with opened(photo_paths(photos)) as given:
        files: Sequence[tuple[str, IO[bytes]]] = given or list(_captured(door))
        asks = sys.stdin.isatty() and not yes
        enrolled = add_face(door, replace(request, preview=asks), files)
        say_left_out(enrolled.left_out)
        if enrolled.preview:
            typer.echo(drawn([portraits[0] for portraits in enrolled.preview]), err=True)
            check_doubts(enrolled, request, request.name)
            confirm(printable(f"Is this {request.name}, in every picture?"), yes=False)
            for _, file in files:
                file.seek(0)
            enrolled = add_face(door, request, files)
    check_doubts(enrolled, request, request.name)
    if enrolled.person is None:
        raise FacelatchError("no usable face. Give photos that show it alone and from the front.")
    if enrolled.waits_at_hub:
        log.info("%s", WAITS_AT_HUB)
    return enrolled.person


def photo_paths(photos: Sequence[str]) -> list[str]:
    paths = [path for given in photos for path in expand(given)]
    if len(paths) > MAX_UPLOADED_FILES:
        raise FacelatchError(f"give at most {MAX_UPLOADED_FILES} files, not {len(paths):,}.")
    return paths


@contextmanager
def opened(paths: Sequence[str]) -> Iterator[list[tuple[str, BinaryIO]]]:
    with ExitStack() as stack:
        yield [(path, stack.enter_context(Path(path).open("rb"))) for path in paths]


def say_left_out(problems: dict[str, str]) -> None:
    for label, problem in problems.items():
        log.info("left out %s: %s", label, problem)


def check_doubts(found: Doubts, request: Doubtable, name: str) -> None:
    if not is_doubted(found, request):
        return
    doubts, options = [], []
    if found.differs:
        doubts.append(f"is unlike the one that {name} has now")
        options.append("--despite-difference")
    if found.resembles:
        doubts.append(f"looks like {', and like '.join(map(str, found.resembles))}")
        options.append("--despite-likeness")
    raise FacelatchError(
        printable(
            f"this face {', and '.join(doubts)}, so nothing was saved. If it really is "
            f"{name}, add {' '.join(options)}."
        )
    )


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
    door.ask(StartCapture())
    hint = None
    while capture := door.ask(GetCapture(), Capture | None):
        if capture.done and not capture.portraits:
            raise FacelatchError(f"{capture.hint}.")
        if capture.done:
            yield from (("camera", io.BytesIO(jpeg)) for jpeg in capture.portraits)
            return
        if capture.hint != hint:
            log.info("%s", hint := capture.hint)
        time.sleep(_POLL_SECONDS)
    raise FacelatchError("the capture was interrupted. See `facelatch status`, and try again.")
