"""The client's half of adding a face, and of exporting the portraits."""

import re
import shutil
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO

from edge.interfaces.client.connection import Client, Result
from edge.interfaces.client.piping import piped
from edge.service.messages.base import Request
from edge.service.messages.faces import AddFace, Enrolled, GetPortraits
from edge.service.messages.people import Listing, ListPeople
from edge.system.text import printable


def add_face(door: Client, request: AddFace, files: Iterable[tuple[str, IO[bytes]]]) -> Enrolled:
    return send_photos(door, request, files, Enrolled)


def send_photos(
    door: Client, request: Request, files: Iterable[tuple[str, IO[bytes]]], kind: type[Result]
) -> Result:
    """`files` are photos or clips of one person, each with a label for the answer."""
    with (
        suppress(BrokenPipeError),  # the door has refused, and its answer says why
        piped(door, request, kind, outgoing=True) as (pipe, answer),
        zipfile.ZipFile(pipe, "w") as upload,
    ):
        for number, (label, file) in enumerate(files, 1):
            with upload.open(f"{number}: {printable(label)[-100:]}", "w") as entry:
                shutil.copyfileobj(file, entry)
    result: Result = answer.result()
    return result


def exported_portraits(door: Client) -> Iterator[tuple[str, str, bytes]]:
    """A folder, a file name and a JPEG for each portrait, laid out as `train` reads them."""
    taken: set[str] = set()
    for person in door.ask(ListPeople(), list[Listing]):
        if person.enrolled_here:
            label = person.id if person.has_namesake else person.name  # a bundle may use either
            folder = re.sub(r'^[.@$]|[\\/:*?"<>|]|[. ]$', "_", label)
            folder = folder.encode()[:200].decode(errors="ignore")
            while folder.casefold() in taken:  # two people in one folder would be trained as one
                folder += "_"
            taken.add(folder.casefold())
            for number, jpeg in enumerate(door.ask(GetPortraits(person.id), list[bytes]), 1):
                yield folder, f"{number:02}.jpg", jpeg
