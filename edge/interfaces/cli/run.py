"""`facelatch run`."""

from pathlib import Path
from typing import Annotated

import typer

from edge.interfaces.cli.options import State


def run(
    bundle: Annotated[
        Path | None,
        typer.Argument(
            metavar="[BUNDLE]",
            help="From `facelatch train`. It is installed; without it, the last installed runs.",
        ),
    ] = None,
    config: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Settings. Default: door.toml in the state directory."),
    ] = None,
    camera: Annotated[
        str | None,
        typer.Option(
            metavar="SOURCE",
            help="`pi`, a webcam's number or /dev/video path, an rtsp:// address or a video file.",
        ),
    ] = None,
    state: State = None,
    mock_gpio: Annotated[
        bool, typer.Option("--mock-gpio", help="Drive a simulated relay, and no real pin.")
    ] = False,
    json: Annotated[bool, typer.Option("--json", help="Print one JSON line per event.")] = False,
) -> None:
    """Watch the camera, and unlock the door for the people in the bundle."""
    from edge.control.daemon import run_door
    from edge.control.output import as_json, as_text
    from edge.interfaces.cli.files import report_install
    from edge.system.places import Places

    run_door(
        bundle=bundle,
        places=Places.of(state, config),
        camera=camera,
        mock_gpio=mock_gpio,
        format_event=as_json if json else as_text,
        on_install=report_install,
    )
