"""`facelatch install`, `backup` and `restore`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from edge.interfaces.cli.options import State, Yes, ask_secret, client, confirm
from edge.interfaces.cli.people import print_people
from edge.service.messages import Install, Installed
from edge.system.errors import FacelatchError
from edge.system.text import printable

log = logging.getLogger(__name__)


def install(
    bundle: Annotated[Path, typer.Argument(metavar="BUNDLE", help="From `facelatch train`.")],
    state: State = None,
) -> None:
    """Check a bundle and swap it in. The door keeps running, and a bad bundle changes nothing."""
    with bundle.open("rb") as file:
        installed = client(state).ask(Install(printable(str(bundle))), Installed, file)
    print(f"Installed, with {installed.faces} {'face' if installed.faces == 1 else 'faces'}.")
    report_install(installed)


def report_install(installed: Installed) -> None:
    if installed.forgotten:
        log.info("left out %d whom this door has forgotten.", installed.forgotten)
    for names, news in (
        (installed.waiting, "refused until you run `facelatch people allow NAME`"),
        (installed.dropped, "no longer in the bundle, but a card or a PIN still opens for"),
        (installed.own_face, "kept the face that was taken at this door, not the bundle's, for"),
        (installed.lost_face, "the portraits are damaged, so take the face again of"),
    ):
        if names:
            log.info("%s: %s", news, printable(", ".join(names)))


def backup(file: Annotated[Path, typer.Argument(metavar="FILE")], state: State = None) -> None:
    """Write the people, rules, bundle, journal and settings to one encrypted file."""
    from edge.interfaces.client.backups import write_backup
    from edge.system.private import write_private

    if file.exists():
        raise FacelatchError(f"{file} exists. Name a new file.")
    passphrase = ask_secret("Passphrase", twice=True)
    with write_private(file) as sealed:
        lacking = write_backup(client(state), passphrase, sealed)
    print(printable(f"Wrote {file}. Without the passphrase, nobody can read it."))
    if lacking:
        log.warning("it holds the people and their rules, but not everything else: %s", lacking)


def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="From `facelatch backup`.")],
    settings: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write the old door's door.toml to this new file."),
    ] = None,
    yes: Yes = False,
    state: State = None,
) -> None:
    """Show whom a backup would admit, then take it in. Later revocations stand."""
    from edge.interfaces.client.backups import restore_backup
    from edge.system.private import write_private

    if settings and settings.exists():
        raise FacelatchError(f"{settings} exists. Name a new file for the settings.")
    door = client(state)
    with file.open("rb") as sealed:
        passphrase = ask_secret("Passphrase", twice=False)
        preview = restore_backup(door, passphrase, sealed, confirmed=False)
        print_people(preview.people)
        weekly = f", held open {preview.hold_schedule}" if preview.hold_schedule else ""
        print(f"Mode: {preview.mode}{weekly}", flush=True)
        confirm("Restore this?", yes=yes)
        restore_backup(door, passphrase, sealed, confirmed=True)
    print("Restored.")
    if settings and preview.settings is None:
        log.warning("the backup holds no door.toml.")
    elif settings and preview.settings is not None:
        with write_private(settings) as copy:
            copy.write(preview.settings)
