"""Every check, in order. Light to import: the camera and the networks are tried in a child."""

import os
from collections.abc import Callable, Iterator

from edge import __version__
from edge.domain.door.alarms import Trouble
from edge.domain.errors import NotRunningError
from edge.hardware.host import Host
from edge.interfaces.client.connection import Client
from edge.interfaces.doctor import devices, files
from edge.interfaces.doctor.check import Check, failure, needs_sudo
from edge.interfaces.doctor.door_state import DoorState
from edge.interfaces.doctor.encryption import check_encryption
from edge.interfaces.doctor.pi import check_board
from edge.interfaces.doctor.pipeline import check_bundle
from edge.interfaces.doctor.reader import check_reader
from edge.interfaces.doctor.smart_lock import check_smart_lock
from edge.interfaces.site.broker import find_server
from edge.service.messages.door import GetStatus, Status
from edge.store.broker_files import settings_file
from edge.store.ownership import is_owned
from edge.system.at_rest.cipher import KeyMissingError
from edge.system.errors import FacelatchError
from edge.system.places import Places
from edge.system.settings.config import Config

_SEE_LOG = "See: journalctl -u facelatch"
_SEE_ENCRYPTION = "See the `encryption` line."
_REMEDIES = {
    Trouble.FORCED_OPEN: "Look at the door. If it is shut, check the contact and its sense.",
    Trouble.HELD_OPEN: "Shut the door. If it is shut, check the contact and its sense.",
    Trouble.TAMPER: "Look at the case. If it is shut, check the switch and its sense.",
    Trouble.FIRE: "If there is no fire, check the input's wires and its sense.",
    Trouble.EXIT_STUCK: "Free the button, or check its wires and its sense.",
    Trouble.GUESSING: "It ends by itself. See: facelatch log",
}
_CORRECT_IT = "Correct it, or move it away and run: facelatch setup"
_CHECKED_APART = (
    Trouble.SETTINGS,
    Trouble.PINS,
    Trouble.SMART_LOCK,
    Trouble.READER,
    Trouble.READER_TAMPER,
    Trouble.CAMERA,
    Trouble.BUNDLE,
    Trouble.CLOCK,
    Trouble.RULES,
    Trouble.JOURNAL,
    Trouble.KEY,
)


def _check_alarms(door: DoorState) -> Iterator[Check]:
    for name, cause in (door.status.alarms if door.status else {}).items():
        if name not in _CHECKED_APART:
            remedy = next((text for key, text in _REMEDIES.items() if key == name), _SEE_LOG)
            yield failure(name, cause, remedy)


def _check_broker(door: DoorState) -> Iterator[Check]:
    try:
        yield Check("broker", "ok", f"{find_server()} is installed.")
    except FacelatchError:
        yield Check(
            "broker", "fail", "a hub needs nats-server.", "Run: sudo apt install nats-server"
        )


_NEED_A_DOOR = ("camera", "picamera2", "pins", "reader", "bundle", "board")
_CHECKS: dict[str, Callable[[DoorState], Iterator[Check]]] = {
    "alarms": _check_alarms,
    "encryption": check_encryption,
    "camera": devices.check_camera,
    "picamera2": devices.check_picamera,
    "pins": devices.check_pins,
    "smart lock": check_smart_lock,
    "reader": check_reader,
    "clock": devices.check_clock,
    "disk space": files.check_space,
    "disk writes": files.check_writable,
    "file modes": files.check_modes,
    "rules": files.check_rules,
    "journal": files.check_journal,
    "bundle": check_bundle,
    "board": check_board,
}


def examine(places: Places, host: Host | None = None) -> list[Check]:
    """Takes a few seconds, so a server calls it off its main thread."""
    host = host or Host()
    config, settings = _settings(places)
    status, in_use, running = _door(places, host)
    door = DoorState(places, host, config, status, in_use)
    if cause := door.alarm(Trouble.SETTINGS):
        settings = failure("settings", cause, _CORRECT_IT)
    report = [_version(status), settings, running]
    checks = _CHECKS
    if os.path.exists(settings_file(places.state)):  # noqa: PTH110 - it may be closed to this user
        has_door = status.has_door if status else config is None or config.has_lock
        checks = {k: v for k, v in _CHECKS.items() if has_door or k not in _NEED_A_DOOR}
        checks["broker"] = _check_broker
    for name, check in checks.items():
        try:
            report += check(door)
        except PermissionError:
            report.append(needs_sudo(name))
        except KeyMissingError:
            report.append(Check(name, "warn", "not checked without the key.", _SEE_ENCRYPTION))
        except (FacelatchError, OSError) as error:
            report.append(failure(name, str(error), "Check the card, or install again."))
    return report


def _version(status: Status | None) -> Check:
    if status and status.version != __version__:
        finding = f"this is facelatch {__version__}, but the door runs {status.version}."
        return Check("version", "warn", finding, "Restart the door, or upgrade the older one.")
    return Check("version", "ok", f"facelatch {__version__}.")


def _settings(places: Places) -> tuple[Config | None, Check]:
    try:
        config = places.read_config()
    except (FacelatchError, OSError) as error:
        if isinstance(error.__cause__ or error, PermissionError):
            return None, needs_sudo("settings")
        return None, failure("settings", str(error), _CORRECT_IT)
    if not places.config.exists():
        finding = f"there is no {places.config}, so the defaults apply."
        return config, Check("settings", "warn", finding, "Run: facelatch setup")
    return config, Check("settings", "ok", f"{places.config} is valid.")


def _door(places: Places, host: Host) -> tuple[Status | None, bool, Check]:
    """Its status, and whether the devices must be left alone."""
    try:
        status = Client(places, only_running=True).ask(GetStatus(), Status)
    except NotRunningError:
        if host.service_is_wanted() or is_owned(places.state):
            finding = f"a door is starting or running, but none answers at {places.socket}."
            return None, True, Check("door", "fail", finding, _SEE_LOG)
        start = "sudo systemctl enable --now facelatch" if host.has_service else "facelatch run"
        return None, False, Check("door", "warn", "not running.", f"To start it: {start}")
    except FacelatchError as error:
        if isinstance(error.__context__, PermissionError):
            return None, True, needs_sudo("door")
        return None, True, failure("door", error, _SEE_LOG)
    return status, True, Check("door", "ok", f"running, in {status.mode} mode.")
