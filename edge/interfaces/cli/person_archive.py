"""`facelatch people archive`."""

from pathlib import Path
from typing import Annotated

import typer

from edge.interfaces.cli.options import Name, State, client
from edge.system.errors import FacelatchError
from edge.system.private import write_private
from edge.system.text import printable


def archive(
    name: Name,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A new zip file.")],
    state: State = None,
) -> None:
    """Write all that the door holds about someone to one zip, to give to them."""
    from edge.interfaces.client.person_archive import write_archive

    if file.exists():
        raise FacelatchError(f"{file} exists. Name a new file.")
    with write_private(file) as output:
        subject = write_archive(client(state), name, output)
    print(printable(f"Wrote {file}. It is not encrypted: give it only to {subject.person.name}."))
