"""Whether a file or a command is fit to give the key, and making a key file."""

import os
import re
import secrets
import shlex
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from edge.system.at_rest.source import KeyCommand, KeyFile, KeySource, read_source
from edge.system.errors import FacelatchError
from edge.system.private import write_private
from edge.system.text import printable

_FEWEST_BYTES, _FEWEST_DIFFERENT = 32, 8
_LONGEST_SCRIPT = 1 << 20
_SYSTEM_FOLDERS = (Path("/"), Path("/boot/firmware"))
_GOES_WITH_IT = "so a thief would have it too. Keep the key on a USB stick, or in the Pi's chip."


def key_file(path: Path) -> KeyFile:
    return KeyFile(_plain_text(str(path.absolute())))


def key_command(line: str) -> KeyCommand:
    """No shell runs it."""
    try:
        words = shlex.split(_plain_text(line))
    except ValueError as error:
        raise FacelatchError(f"cannot read that command: {str(error).lower()}.") from None
    if not (words and (program := shutil.which(words[0]))):
        raise FacelatchError("that command names no program that is installed. Check it.")
    return KeyCommand((str(Path(program).absolute()), *words[1:]))


def fit_material(source: KeySource, state: Path) -> bytes:
    """What `source` gives, unless a thief could have it or guess it, or the door could lose it."""
    check_place(source, state)
    material = read_source(source, state)
    if not material.strip():
        raise FacelatchError(f"{source} gives nothing. It must give {_FEWEST_BYTES} random bytes.")
    if len(material) < _FEWEST_BYTES or len(set(material)) < _FEWEST_DIFFERENT:
        raise FacelatchError(
            f"{source} gives too little, or too few different bytes, as a Pi does whose device "
            f"key was never set. It must give at least {_FEWEST_BYTES} random bytes."
        )
    if isinstance(source, KeyCommand):
        _check_not_copied(source, material.strip(), state)
    if read_source(source, state).strip() != material.strip():
        raise FacelatchError(
            f"{source} gives something else each time, so nothing could be decrypted again. It "
            "must always give the same."
        )
    return material


def check_place(source: KeySource, state: Path) -> None:
    if sys.platform != "linux":
        raise FacelatchError("encryption needs Linux.")
    if not isinstance(source, KeyFile):
        return
    path = Path(source.path)
    if _is_on_card(path, state):
        raise FacelatchError(
            f"{path} is on the door's own card, so a thief would have it too. Mount a USB stick, "
            "and name a file on that."
        )
    if not os.path.exists(path.parent):  # noqa: PTH110 - Path.exists can raise
        raise FacelatchError(f"there is no directory {path.parent}. Mount the stick, or make it.")
    if not os.path.lexists(path) and _is_in_memory(path.parent):
        raise FacelatchError(
            f"{path.parent} is in memory, so a key made there would be lost at the next reboot. "
            "Name a file on a USB stick."
        )


def make_if_absent(source: KeySource, state: Path) -> bool:
    """Says whether it made a key file."""
    check_place(source, state)
    if not isinstance(source, KeyFile) or os.path.lexists(source.path):
        return False
    with write_private(Path(source.path)) as file:
        file.write(f"{secrets.token_hex(_FEWEST_BYTES)}\n".encode())
        with suppress(PermissionError):  # FAT takes its owner from the mount's options
            os.fchown(file.fileno(), state.stat().st_uid, -1)
    return True


def _check_not_copied(source: KeyCommand, key: bytes, state: Path) -> None:
    """It finds a key that is there as it is, and cannot tell what else a program reads."""
    line = " ".join(source.words)
    if key in line.encode():
        raise FacelatchError(f"the key is in the command, which the card holds, {_GOES_WITH_IT}")
    for name in {*source.words, *re.findall(r"/[^\s'\";|<>()]+", line)}:
        path = Path("/", name)
        with suppress(OSError):
            if path.is_file() and _is_on_card(path, state):
                with path.open("rb") as file:
                    if key in file.read(_LONGEST_SCRIPT):
                        raise FacelatchError(f"the key is in {path}, on the card, {_GOES_WITH_IT}")


def _is_on_card(path: Path, state: Path) -> bool:
    card = set().union(*(_disks(_device(each)) for each in (state, *_SYSTEM_FOLDERS)))
    return not card.isdisjoint(_disks(_device(path)))


def _device(path: Path) -> Path:
    """Its folder in sysfs. A path that does not exist yet is where its nearest parent is."""
    path = Path(os.path.realpath(path))
    number = next(filter(os.path.exists, (path, *path.parents))).stat().st_dev
    return Path(f"/sys/dev/block/{os.major(number)}:{os.minor(number)}")


def _disks(device: Path) -> set[Path]:
    """The whole disks beneath a partition or a mapped device."""
    device = device.resolve()
    if beneath := list(device.glob("slaves/*")):
        return set().union(*map(_disks, beneath))
    return {device.parent if (device / "partition").exists() else device}


def _is_in_memory(folder: Path) -> bool:
    mounts = Path("/proc/self/mountinfo").read_text(errors="replace")
    return bool(re.search(rf"(?m)^\d+ \d+ {_device(folder).name} .* - \w*(tmp|ram)fs ", mounts))


def _plain_text(text: str) -> str:
    if printable(text) != text:
        raise FacelatchError("the key's file or command must be plain text. Rename it.")
    return text
