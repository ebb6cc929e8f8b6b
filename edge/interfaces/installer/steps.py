"""`python -m edge.interfaces.installer.steps STEP`: the installer's work on the door's files."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from edge.hardware.host import Host
from edge.interfaces.audit_text import audit_lines
from edge.service.going_back import changes_since_upgrade
from edge.store import upgrade_copy
from edge.store.ownership import as_owner_of, own_state
from edge.store.rules import RulesStore
from edge.system.errors import FacelatchError
from edge.system.places import SERVICE_STATE, Places
from edge.system.text import printable

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


@app.command()
def has_work() -> None:
    """Exits with 1 unless there is a lock to drive or a site to serve."""
    places = Places.of(SERVICE_STATE)
    config = places.read_config()
    with as_owner_of(places.state):
        if not (config.has_lock or RulesStore(places).load().hub):
            raise typer.Exit(1)


@app.command()
def has_relay() -> None:
    if not Places.of(SERVICE_STATE).read_config().relay.pin:
        raise typer.Exit(1)


@app.command()
def begin_copy() -> None:
    with as_owner_of(SERVICE_STATE):
        upgrade_copy.begin(SERVICE_STATE)


@app.command()
def finish_copy() -> None:
    """Leaves the door stopped."""
    with _door_stopped():
        upgrade_copy.finish(SERVICE_STATE)


@app.command()
def discard_copy() -> None:
    with as_owner_of(SERVICE_STATE):
        upgrade_copy.discard(SERVICE_STATE)


@app.command()
def list_changes() -> None:
    """Prints whatever `put-back` would undo."""
    with as_owner_of(SERVICE_STATE):
        _print_changes(Places.of(SERVICE_STATE))


@app.command()
def put_back() -> None:
    """Prints whatever it undoes, and leaves the door stopped."""
    places = Places.of(SERVICE_STATE)
    with _door_stopped():
        if upgrade_copy.folder(places.state).exists():  # or someone has just been forgotten
            _print_changes(places)
            upgrade_copy.put_back(places)
        else:
            raise FacelatchError("the copy from before the upgrade is gone.")


@contextmanager
def _door_stopped() -> Iterator[None]:
    if (host := Host()).is_booted:
        host.tell_service("stop")
    with as_owner_of(SERVICE_STATE), own_state(SERVICE_STATE):
        yield


def _print_changes(places: Places) -> None:
    entries, is_all = changes_since_upgrade(places)
    lines = [line for entry in entries for line in audit_lines(entry, None)]
    if not is_all:
        lines.append("Changes that cannot be listed, because the rules are damaged or not saved.")
    if upgrade_copy.journal_goes_back(places):
        lines.append("Every journal entry since the upgrade.")
    for line in lines:
        print(printable(line), flush=True)


if __name__ == "__main__":
    try:
        app()
    except (FacelatchError, OSError) as error:
        sys.exit(f"facelatch: {error}")
