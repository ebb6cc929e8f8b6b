"""Who is in `PHOTOS/<person>/`, and which files are theirs."""

import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

from edge.recognition.camera.folders import files_under, is_litter
from edge.system.errors import FacelatchError

LOOSE = "not in a person's folder"
LITTER = "hidden or system file"


@dataclass
class Album:
    files: dict[str, list[Path]] = field(default_factory=dict)
    """By person."""
    left_out: dict[Path, str] = field(default_factory=dict)


def open_album(folder: Path) -> Album:
    album = read_album(folder)
    if not album.files:
        raise FacelatchError(
            f"{folder} holds no person's folder. Put each person's photos in a folder of their "
            f"own, such as {folder / 'NAME'}."
        )
    return album


def read_album(folder: Path) -> Album:
    if not folder.is_dir():
        raise FacelatchError(f"{folder} is not a folder. Name one that holds a folder per person.")
    album = Album()
    for entry in sorted(folder.iterdir()):
        if is_litter(entry):
            album.left_out[entry] = LITTER
        elif not entry.is_dir():
            album.left_out[entry] = LOOSE
        else:
            files = list(files_under(entry))
            album.left_out |= dict.fromkeys(filter(is_litter, files), LITTER)
            theirs = album.files.setdefault(_name_of(entry), [])
            theirs += [file for file in files if not is_litter(file)]
    return album


def _name_of(folder: Path) -> str:
    """macOS spells an accented letter in two parts, and keyboards in one: both are one name."""
    name = unicodedata.normalize("NFC", folder.name)
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise FacelatchError(
            f"the folder name {name!r} holds a control character or is not UTF-8. Rename it."
        )
    return name
