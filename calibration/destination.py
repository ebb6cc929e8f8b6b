"""Checking where a result will go, before the work, so that a slip wastes and ruins nothing."""

import os
from pathlib import Path

from edge.recognition.bundle.archive import MANIFEST
from edge.system.errors import FacelatchError

_REPORT_SIGNATURE = b'<meta name="generator" content="facelatch">'


def check_destination(path: Path) -> None:
    if not path.parent.is_dir():
        raise FacelatchError(f"the folder {path.parent} does not exist. Create it first.")
    if path.is_dir():
        raise FacelatchError(f"{path} is a folder. Name a file in it.")
    if path.exists() and not path.is_file():
        raise FacelatchError(f"{path} is not a regular file. Name another.")
    if not os.access(path.parent, os.W_OK):
        raise FacelatchError(f"the folder {path.parent} cannot be written to. Name another.")


def check_bundle_destination(path: Path) -> None:
    """Going by the name or the first bytes alone, so that a damaged bundle can be replaced."""
    check_destination(path)
    if path.suffix != ".bundle":
        _spare_other_files(path, "bundle", MANIFEST.encode(), b"format_version", within=80)


def check_report_destination(path: Path) -> None:
    check_destination(path)
    _spare_other_files(path, "report", _REPORT_SIGNATURE, within=256)


def _spare_other_files(path: Path, kind: str, *marks: bytes, within: int) -> None:
    if path.exists():
        with path.open("rb") as file:
            start = file.read(within)
        if start and not all(mark in start for mark in marks):
            raise FacelatchError(
                f"{path} exists and is not a {kind}. Name another file, or delete it first."
            )
