"""The `facelatch` program."""

import io
import logging
import pkgutil
import sys

import typer

from edge.errors import FacelatchError

_COMMANDS = {
    "setup": "edge.cli.setup:setup",
    "doctor": "edge.cli.doctor:doctor",
    "identify": "edge.cli.identify:identify",
    "run": "edge.cli.run:run",
    "install": "edge.cli.files:install",
    "status": "edge.cli.door:status",
    "unlock": "edge.cli.door:unlock",
    "mode": "edge.cli.door:mode",
    "clock": "edge.cli.door:clock",
    "log": "edge.cli.log:log",
    "backup": "edge.cli.files:backup",
    "restore": "edge.cli.files:restore",
    "people": "edge.cli.people:app",
}


def build_app(wanted: str = "") -> typer.Typer:
    """With one of the door's own commands `wanted`, no other is loaded."""
    app = typer.Typer(
        help="Face-recognition door access.",
        callback=lambda: None,  # or a lone command would become the whole program
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,  # they would print locals: templates and passwords
    )
    if wanted in _COMMANDS:
        commands = {wanted: _COMMANDS[wanted]}
    else:
        from importlib.metadata import entry_points

        commands = {e.name: e.value for e in entry_points(group="facelatch.commands")} | _COMMANDS
    for name, place in commands.items():
        command = pkgutil.resolve_name(place)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main() -> None:
    logging.basicConfig(format="facelatch: %(message)s", level=logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name must never stop the door
    try:
        build_app(*sys.argv[1:2])(prog_name="facelatch")
    except (FacelatchError, OSError) as error:
        sys.exit(f"facelatch: {error}")
