"""The `facelatch` program."""

import io
import logging
import sys
from importlib.metadata import entry_points

import typer

from edge.cli import door, files, people
from edge.cli.doctor import doctor
from edge.cli.identify import identify
from edge.cli.log import log
from edge.cli.run import run
from edge.cli.setup import setup
from edge.errors import FacelatchError


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Face-recognition door access.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,  # they would print locals: templates and passwords
    )
    for entry in entry_points(group="facelatch.commands"):
        app.command(entry.name)(entry.load())
    app.add_typer(people.app, name="people")
    for command in (
        *(setup, doctor),
        *(identify, run, files.install),
        *(door.status, door.unlock, door.mode, door.clock, log),
        *(files.backup, files.restore),
    ):
        app.command()(command)
    return app


def main() -> None:
    logging.basicConfig(format="facelatch: %(message)s", level=logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name must never stop the door
    try:
        build_app()(prog_name="facelatch")
    except (FacelatchError, OSError) as error:
        sys.exit(f"facelatch: {error}")
