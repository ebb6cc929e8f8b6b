"""`facelatch setup`."""

from pathlib import Path
from typing import Annotated

import typer

from edge.interfaces.cli.cards import waiting_for_card
from edge.interfaces.cli.options import State
from edge.interfaces.client.connection import Client
from edge.service.messages.cards import ReadCard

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
    page: Annotated[
        bool, typer.Option("--page", help="Only the owner's page, and a first bundle.")
    ] = False,
    smart_lock: Annotated[
        bool, typer.Option("--smart-lock", help="The door has a smart lock, and no relay.")
    ] = False,
    password: Annotated[
        bool, typer.Option("--password", help="Only reset the page's password. The door runs on.")
    ] = False,
    card: Annotated[
        bool, typer.Option("--card", help="Only show the next card's number. The door runs on.")
    ] = False,
    models: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The networks for a first bundle, to download nothing."),
    ] = None,
) -> None:
    """Choose and test the camera, the lock, the pins and the page, and write door.toml."""
    from edge.hardware.host import Host
    from edge.interfaces.setup.wizard import reset_password, set_up
    from edge.system.places import Places

    places = Places.of(state, config)
    if card:
        door = Client(places, only_running=True)
        with waiting_for_card(door):
            print(door.ask(ReadCard(), str))
    elif password and not page:
        reset_password(places)
    else:
        set_up(
            places,
            Host(),
            mock_gpio=mock_gpio,
            models=models,
            only_page=page,
            smart_lock=smart_lock,
        )
