"""The client's half of turning encryption on or off: door.toml, which the door may not write."""

import os
import stat
from collections.abc import Callable
from contextlib import suppress

import msgspec

from edge.interfaces.client.connection import Client
from edge.interfaces.client.piping import piped
from edge.service.messages.at_rest import ChooseKey, ConvertFiles
from edge.system.at_rest.cipher import KeyMissingError
from edge.system.at_rest.folder import FolderCipher
from edge.system.at_rest.record import fetch_key
from edge.system.at_rest.settings import converted
from edge.system.errors import FacelatchError
from edge.system.files import exists
from edge.system.places import Places
from edge.system.private import shredding, write_private
from edge.system.settings.config import Config, parse_toml


def check_may_change(places: Places) -> None:
    if not os.path.lexists(places.state):
        raise FacelatchError(f"there is no door in {places.state}. Run `facelatch setup` first.")
    folders = [places.state, *([places.config.resolve().parent] if places.config.exists() else [])]
    for folder in folders:
        if not os.access(folder, os.W_OK):
            raise FacelatchError(f"cannot write in {folder}. Use sudo.")
    places.read_config()


def change_key(door: Client, request: ChooseKey, show: Callable[[str], None]) -> list[str]:
    """Returns the settings that were lost with the key. `show` is told of each kind of file."""
    if not (request.source or request.key_is_lost):
        fetch_key(door.places.state)  # or a door with the key in memory would be left half way
    door.ask(request)
    try:
        fetch_key(door.places.state)
    except KeyMissingError:
        if request.source or not request.key_is_lost:
            raise
    dropped = _convert_settings(door.places, drop_lost=request.key_is_lost)
    convert_files(door, show, key_is_lost=request.key_is_lost)
    return dropped


def convert_files(door: Client, show: Callable[[str], None], *, key_is_lost: bool = False) -> None:
    with piped(door, ConvertFiles(key_is_lost), None, outgoing=False) as (pipe, answer):
        for line in pipe:
            show(line.decode().strip())
    answer.result()


def converted_settings(
    text: str, places: Places, *, drop_lost: bool = False
) -> tuple[str, list[str]]:
    new, dropped = converted(text, FolderCipher(places.state), drop_lost=drop_lost)
    try:
        msgspec.convert(parse_toml(new), Config)
    except msgspec.ValidationError as error:
        raise FacelatchError(
            f"a password in {places.config} is too long to be encrypted. Choose a shorter one."
        ) from error
    return new, dropped


def _convert_settings(places: Places, *, drop_lost: bool) -> list[str]:
    if not exists(path := places.config.resolve()):
        return []
    old, status = path.read_bytes().decode("utf-8-sig"), path.stat()
    new, dropped = converted_settings(old, places, drop_lost=drop_lost)
    if new != old:
        with shredding(path), write_private(path) as file:
            file.write(new.encode())
            with suppress(PermissionError):
                os.fchown(file.fileno(), status.st_uid, status.st_gid)
            os.fchmod(file.fileno(), stat.S_IMODE(status.st_mode))
    return dropped
