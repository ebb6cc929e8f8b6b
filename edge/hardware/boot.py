"""The lines in a Pi's config.txt that keep the relay off while no program holds its pin.

`python -m edge.hardware.boot DOOR_TOML` writes them.
"""

import argparse
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from edge.system.errors import FacelatchError
from edge.system.settings.config import Wiring, read_config

BOOT_CONFIG = Path("/boot/firmware/config.txt")

_BEGIN = "# facelatch begin: keeps the door locked at boot. Do not remove while the relay is wired."
_END = "# facelatch end"
_ALL = "[all]"
_STRICT = "dtparam=strict_gpiod"
_OWN_LINES = (r"\[all\]", r"gpio=\d+=op,d[lh]", _STRICT)
_YES = ("", "on", "yes", "y", "true", "1")


class BootConfigError(FacelatchError):
    """config.txt cannot be read or replaced."""


def with_relay_locked(text: str, wiring: Wiring) -> str:
    """The block goes last, because the firmware lets a later line win."""
    newline = "\r\n" if "\r\n" in text else "\n"
    rest = without_relay(text)
    if rest and not rest.endswith("\n"):
        rest += newline
    block = (_BEGIN, _ALL, f"gpio={wiring.pin}=op,{_locked_level(wiring)}", _STRICT, _END)
    return rest + "".join(line + newline for line in block)


def without_relay(text: str) -> str:
    """Takes out only what `with_relay_locked` wrote, even if the owner typed inside the block."""
    kept: list[str] = []
    expected: list[str] = []
    section, owed = _ALL, ""
    for line in re.findall(r"[^\n]*\n|[^\n]+", text):
        bare = line.strip()
        if bare in (_BEGIN, _END):
            expected = list(_OWN_LINES) if bare == _BEGIN else []
        elif own := next((one for one in expected if re.fullmatch(one, bare)), None):
            expected.remove(own)
            if bare == _ALL and section != _ALL:
                owed = line
        else:
            if bare and not bare.startswith("#"):
                if owed and bare != _ALL:  # or this line would fall under an earlier filter
                    kept.append(owed)
                    section = _ALL
                owed = ""
                section = bare if bare.startswith("[") else section
            kept.append(line)
    return "".join(kept)


def locks_at_boot(text: str, wiring: Wiring) -> bool:
    """On every model. A line that may not apply can count against, but never for."""
    wanted = {"mode": "op", "level": _locked_level(wiring), "strict": "on"}
    right = dict.fromkeys(wanted, False)
    for command, value, certain in _commands(text):
        if command == "include":  # the other file may say anything
            right = dict.fromkeys(wanted, False)
        for aspect, setting in _effects(command, value, wiring.pin):
            right[aspect] = setting == wanted[aspect] and (certain or right[aspect])
    return all(right.values())


def write_boot_config(wiring: Wiring, path: Path = BOOT_CONFIG) -> bool:
    """True if the file changed, which takes a reboot to have effect."""
    try:
        old = path.read_bytes().decode("latin-1")  # any byte survives this round trip
        new = with_relay_locked(old, wiring)
        if new != old:
            _replace(path.resolve(), new.encode("latin-1"))
    except OSError as error:
        raise BootConfigError(
            f"cannot update {path}: {error.strerror}. Use sudo, and check that the boot partition "
            "is mounted, writable and not full."
        ) from error
    return new != old


def _locked_level(wiring: Wiring) -> str:
    return "dl" if wiring.active_high else "dh"


def _commands(text: str) -> Iterator[tuple[str, str, bool]]:
    """Each command and its value, and whether every Pi is sure to obey it."""
    filters: set[str] = set()
    for line in text.split("\n"):
        code, comment, _ = line.strip().partition("#")
        code = code.strip()
        if code.startswith("["):
            filters = set() if code == _ALL else filters | {code}
        elif "[none]" not in filters and (found := re.fullmatch(r"(\w+)[=\s]\s*(.*)", code)):
            # Only whole-line comments are documented.
            yield found[1], found[2], not filters and not comment


def _effects(command: str, value: str, pin: int) -> Iterator[tuple[str, str]]:
    if command == "gpio":
        pins, _, attributes = value.partition("=")
        spans = re.findall(r"(\d+)(?:-(\d+))?", pins)
        if any(int(first) <= pin <= int(last or first) for first, last in spans):
            for attribute in map(str.strip, attributes.split(",")):
                if attribute in ("dl", "dh"):
                    yield "level", attribute
                elif re.fullmatch(r"ip|op|a\d", attribute):
                    yield "mode", attribute
    elif command == "dtparam":
        for parameter in value.split(","):
            name, _, setting = parameter.strip().partition("=")
            if name == "strict_gpiod":
                yield "strict", "on" if setting in _YES else "off"


def _replace(path: Path, content: bytes) -> None:
    """FAT has no journal, so the new bytes are on the card before the name points at them."""
    draft = path.with_name("facelatch.new")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        with suppress(PermissionError):  # FAT has no modes either
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()
    for written in (path, path.parent):  # FAT keeps a file's length in its folder entry
        descriptor = os.open(written, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def main() -> None:
    parser = argparse.ArgumentParser(description="Keep the door's relay off at boot.")
    parser.add_argument("settings", type=Path, help="door.toml")
    parser.add_argument("boot_config", type=Path, nargs="?", default=BOOT_CONFIG)
    arguments = parser.parse_args()
    try:
        config = read_config(arguments.settings)
        if config.smart_lock:
            return
        wiring = config.relay.real_wiring(arguments.settings)
        if write_boot_config(wiring, arguments.boot_config):
            print(
                f"{arguments.boot_config} now keeps GPIO {wiring.pin} locked. Reboot to apply it."
            )
    except FacelatchError as error:
        sys.exit(f"facelatch: {error}")


if __name__ == "__main__":
    main()
