"""`facelatch setup`."""

from pathlib import Path
from typing import Annotated

import typer

from edge.cli.options import State

Settings = Annotated[
    Path | None,
    typer.Option(metavar="FILE", readable=False, help="Default: the door's own door.toml."),
]


def setup(
    state: State = None,
    config: Settings = None,
    mock_gpio: Annotated[
        bool, typer.Option("--mock-gpio", help="Try it on simulated pins, and touch no real one.")
    ] = False,
) -> None:
    """Choose and test the camera, the lock and the pins, and write door.toml."""
    from edge.board.host import Host
    from edge.board.setup.wizard import set_up
    from edge.places import Places

    set_up(Places.of(state, config), Host(), mock_gpio=mock_gpio)
