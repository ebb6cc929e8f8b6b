"""The `facelatch` program."""

import io
import logging
import pkgutil
import sys
from typing import Annotated

import typer

from edge import __version__
from edge.interfaces.cli.reasons import offer_reason
from edge.system.errors import FacelatchError

_COMMANDS = {
    "setup": "edge.interfaces.cli.setup:setup",
    "doctor": "edge.interfaces.cli.doctor:doctor",
    "identify": "edge.interfaces.cli.identify:identify",
    "run": "edge.interfaces.cli.run:run",
    "install": "edge.interfaces.cli.files:install",
    "status": "edge.interfaces.cli.door:status",
    "unlock": "edge.interfaces.cli.door:unlock",
    "mode": "edge.interfaces.cli.door:mode",
    "clock": "edge.interfaces.cli.door:clock",
    "log": "edge.interfaces.cli.log:log",
    "backup": "edge.interfaces.cli.files:backup",
    "restore": "edge.interfaces.cli.files:restore",
    "encryption": "edge.interfaces.cli.encryption:app",
    "people": "edge.interfaces.cli.people:app",
    "groups": "edge.interfaces.cli.groups:app",
    "invitations": "edge.interfaces.cli.invitations:app",
    "admins": "edge.interfaces.cli.accounts:admins",
    "tokens": "edge.interfaces.cli.accounts:tokens",
    "notifications": "edge.interfaces.cli.notifications:app",
    "audit": "edge.interfaces.cli.audit:audit",
    "site": "edge.interfaces.cli.site:app",
    "manual": "edge.interfaces.cli.manual:manual",
}


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"facelatch {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Those that go before any command."""


def build_app(wanted: str = "") -> typer.Typer:
    """With one of the door's own commands `wanted`, no other is loaded."""
    app = typer.Typer(
        help="Face-recognition door access.",
        epilog="To install, upgrade or remove the service: facelatch-installer --help",
        callback=_options,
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
        command = offer_reason(name, pkgutil.resolve_name(place))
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
        from edge.interfaces.cli.advice import explain

        sys.exit(f"facelatch: {explain(error)}")
