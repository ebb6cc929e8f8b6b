"""`facelatch install`, `backup` and `restore`."""

import logging
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from edge.domain.imports.review import APPROVE_ALL, Review
from edge.interfaces.cli.options import State, Yes, ask_secret, client, confirm
from edge.interfaces.cli.people_table import print_people
from edge.interfaces.client.questions import time_zone_notice
from edge.service.messages.imports import Install, Installed, Restore, Restored
from edge.system.errors import FacelatchError
from edge.system.private import write_private
from edge.system.text import printable

log = logging.getLogger(__name__)

Widen = Annotated[
    bool,
    typer.Option(
        "--widen-access",
        help="Also take in the people, credentials and hours that the door now refuses, and weaker "
        "checks of faces.",
    ),
]


def install(
    bundle: Annotated[Path, typer.Argument(metavar="BUNDLE", help="From `facelatch train`.")],
    widen: Widen = False,
    yes: Yes = False,
    state: State = None,
) -> None:
    """Check a bundle and swap it in. The door keeps running, and a bad bundle changes nothing."""
    door, name, approval = client(state), printable(str(bundle)), APPROVE_ALL if widen else None
    with bundle.open("rb") as file:
        if asks := sys.stdin.isatty() and file.seekable() and not yes:
            review = door.ask(Install(name, True, APPROVE_ALL), Installed, file).review
            _show(review)
            if review.locked_out:
                confirm("Install it?", yes=False)
            approval = approval or _ask_approval(review)
        installed = door.ask(Install(name, False, approval), Installed, file)
    if widen and not asks:
        _show(installed.review)
    print(f"Installed, with {installed.faces} {'face' if installed.faces == 1 else 'faces'}.")
    report_install(installed)


def report_install(installed: Installed) -> None:
    if names := installed.review.locked_out:
        log.warning("left with no way in: %s", printable(", ".join(names)))
    if installed.forgotten:
        log.info("left out %d whom this door has forgotten.", installed.forgotten)
    for names, news in (
        (installed.waiting, "refused until you run `facelatch people allow NAME`"),
        (installed.reused, "the face may be a forgotten namesake's, so check before you allow"),
        (installed.ambiguous, "left out, because several people have the name; use an id instead"),
        (installed.dropped, "no longer in the bundle, but a card or a PIN still opens for"),
        (installed.own_face, "kept the face that was taken at this door, not the bundle's, for"),
        (installed.lost_face, "the portraits are damaged, so take the face again of"),
    ):
        if names:
            log.info("%s: %s", news, printable(", ".join(names)))
    if installed.review.withheld:
        for widening in installed.review.widenings:
            if widening.person is None:
                log.warning("not approved, so the door keeps its own: %s", widening)
        log.info("to approve all that widens access: facelatch install BUNDLE --widen-access")


def backup(file: Annotated[Path, typer.Argument(metavar="FILE")], state: State = None) -> None:
    """Write the people, rules, faces, journal and settings to one encrypted file."""
    from edge.interfaces.client.backups import make_backup

    if file.exists():
        raise FacelatchError(f"{file} exists. Name a new file.")
    passphrase = ask_secret("Passphrase", twice=True)
    gaps: list[str] = []
    with (
        write_private(file) as output,
        closing(make_backup(client(state), passphrase, gaps.append)) as encrypted,
    ):
        output.writelines(encrypted)
    print(printable(f"Wrote {file}. Without the passphrase, nobody can read it."))
    for lacking in gaps:
        log.warning("it holds the people and their rules, but not everything else: %s", lacking)


def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="From `facelatch backup`.")],
    settings: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write the old door's door.toml to this new file."),
    ] = None,
    widen: Widen = False,
    yes: Yes = False,
    state: State = None,
) -> None:
    """Show whom a backup would admit, then take it in. Later revocations stand."""
    from edge.interfaces.client.backups import restore_backup
    from edge.store.encryption import decrypt_stream

    if settings and settings.exists():
        raise FacelatchError(f"{settings} exists. Name a new file for the settings.")
    door, approval = client(state), APPROVE_ALL if widen else None
    file.open("rb").close()  # a wrong path is named before the passphrase is asked for
    passphrase = ask_secret("Passphrase", twice=False)

    def send(request: Restore) -> Restored:
        with file.open("rb") as encrypted:
            return restore_backup(door, decrypt_stream(encrypted, passphrase), request)

    asks = sys.stdin.isatty() and not yes
    preview = send(Restore(True, APPROVE_ALL if asks else approval))
    print_people(preview.people)
    weekly = f", held open {preview.hold_schedule}" if preview.hold_schedule else ""
    print(f"Mode: {preview.mode}{weekly}")
    if notice := time_zone_notice(preview):
        print(notice)
    _show(preview.review)
    confirm("Restore this?", yes=yes)
    approval = approval or (_ask_approval(preview.review) if asks else None)
    if send(Restore(False, approval)).review.withheld:
        print("Restored, except for what widens access. For that too, add --widen-access.")
    else:
        print("Restored.")
    if settings and preview.settings is None:
        log.warning("the backup holds no door.toml.")
    elif settings and preview.settings is not None:
        with write_private(settings) as copy:
            copy.write(preview.settings)


def _show(review: Review) -> None:
    for heading, lines in (
        ("Widens access:", list(map(str, review.widenings))),
        ("Left with no way in:", review.locked_out),
    ):
        if lines:
            print(heading, *map(printable, lines), sep="\n  ")
    sys.stdout.flush()


def _ask_approval(review: Review) -> str | None:
    approves = review.widenings and typer.confirm("Widen access as listed?", err=True)
    return review.approval if approves else None
