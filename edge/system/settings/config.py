"""door.toml."""

import re
import tomllib
import unicodedata
import zoneinfo
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from edge.system.errors import FacelatchError
from edge.system.settings.camera import CameraConfig
from edge.system.settings.faces import FacePolicy
from edge.system.settings.mqtt import MqttSettings
from edge.system.settings.osdp import OsdpSettings
from edge.system.settings.smart_lock import SmartLockSettings
from edge.system.settings.web import WebSettings

HeaderPin = Annotated[int, msgspec.Meta(ge=2, le=27)]
"""A GPIO (BCM) number. GPIO 0 and 1 belong to a HAT's identity chip."""

Seconds = Annotated[float, msgspec.Meta(ge=1, le=3600)]

_PINS_WITH_FIXED_PULL_UP = (2, 3)
_MOST_BYTES = 1 << 16
_MOST_DOTS = 200  # tomllib's time and memory grow with the square of a dotted key's length


class ConfigError(FacelatchError):
    """The settings are unreadable, wrong, or unsafe for a real door."""


class _Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A misspelt key is an error: skipped, it would leave a default in its place."""


class Wiring(_Table, frozen=True):
    pin: HeaderPin
    active_high: bool


class RelayConfig(_Table, frozen=True):
    pin: HeaderPin | None = None
    active_high: bool | None = None
    pulse_seconds: Annotated[float, msgspec.Meta(ge=0.1, le=30)] = 3.0

    def __post_init__(self) -> None:
        if self.active_high and self.pin in _PINS_WITH_FIXED_PULL_UP:
            raise ValueError(
                f"`pin` {self.pin} is pulled high on the board, so with `active_high = true` the "
                "door would open at every boot; choose another pin"
            )

    def real_wiring(self, file: Path) -> Wiring:
        """No defaults here: a guessed polarity is an open door."""
        if self.pin is None or self.active_high is None:
            missing = [key for key in ("pin", "active_high") if getattr(self, key) is None]
            keys = " and ".join(f"`relay.{key}`" for key in missing)
            raise ConfigError(
                f"{file} must set {keys} for a real relay. Name another file with --config, or "
                "try the door without a relay with --mock-gpio."
            )
        return Wiring(self.pin, self.active_high)

    def mock_wiring(self) -> Wiring:
        return Wiring(self.pin or 17, self.active_high is not False)


class LockConfig(_Table, frozen=True):
    kind: Literal["fail-secure", "fail-safe"] = "fail-secure"
    continuous_duty: bool = False
    """The maker rates it to stay released for hours. A strike that is not will overheat."""


class Switch(_Table, frozen=True):
    """A contact between its pin and ground."""

    pin: HeaderPin
    active_when: Literal["closed", "open"] = "closed"


class Sensor(Switch, frozen=True):
    """Closed at rest, so that a cut wire is noticed."""

    active_when: Literal["closed", "open"] = "open"


class ScanButton(Switch, frozen=True):
    seconds: Seconds = 10


class DoorContact(Sensor, frozen=True):
    held_open_seconds: Seconds = 30
    forced_open_alarm: bool = True


class FireInput(Sensor, frozen=True):
    releases: bool | None = None
    """By default, only a fail-safe lock."""


class Output(_Table, frozen=True):
    pin: HeaderPin
    active_high: bool = True


class Lamp(Output, frozen=True):
    seconds: Seconds = 20


class WiegandConfig(_Table, frozen=True):
    d0: HeaderPin
    d1: HeaderPin
    keypad: Literal["none", "keys", "card"] | None = None
    """Whether it sends each key, or a whole PIN as a card's number. None if nobody has said."""


class SiteConfig(_Table, frozen=True):
    time_zone: str | None = None
    """By default, the system's."""
    battery_clock: bool = False

    def __post_init__(self) -> None:
        try:
            self.zone()
        except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(
                f"`time_zone` {self.time_zone!r} is unknown; write it like 'Europe/Paris'"
            ) from None

    def zone(self) -> zoneinfo.ZoneInfo | None:
        return None if self.time_zone is None else zoneinfo.ZoneInfo(self.time_zone)


class JournalConfig(_Table, frozen=True):
    keep_days: Annotated[int, msgspec.Meta(ge=1, le=3660)] = 90
    max_megabytes: Annotated[int, msgspec.Meta(ge=1, le=4096)] = 256
    snapshots: bool = False


KEEP_EVERYTHING = JournalConfig(keep_days=3660, max_megabytes=4096)


class Overrides(_Table, frozen=True):
    """What may drive real pins only on the owner's word."""

    allow_video_file: bool = False
    allow_liveness_off: bool = False


class Config(_Table, frozen=True):
    relay: RelayConfig = RelayConfig()
    camera: CameraConfig = CameraConfig()
    faces: FacePolicy = FacePolicy()
    overrides: Overrides = Overrides()
    lock: LockConfig = LockConfig()
    site: SiteConfig = SiteConfig()
    journal: JournalConfig = JournalConfig()
    exit_button: Switch | None = None
    door_contact: DoorContact | None = None
    fire: FireInput | None = None
    tamper: Sensor | None = None
    doorbell: Switch | None = None
    scan_button: ScanButton | None = None
    wiegand: WiegandConfig | None = None
    osdp: OsdpSettings | None = None
    lamp: Lamp | None = None
    green_led: Output | None = None
    red_led: Output | None = None
    buzzer: Output | None = None
    web: WebSettings | None = None
    mqtt: MqttSettings | None = None
    smart_lock: SmartLockSettings | None = None

    def __post_init__(self) -> None:
        users: dict[int, str] = {}
        for key, pin in self.pins().items():
            other = users.setdefault(pin, key)
            if other != key and {other, key} != {"doorbell.pin", "scan_button.pin"}:
                raise ValueError(f"`{other}` and `{key}` are both GPIO {pin}")
        if self.smart_lock and self.relay != RelayConfig():
            raise ValueError("`smart_lock` takes the place of `relay`, so remove one of them")
        if self.smart_lock and not self.mqtt:
            raise ValueError("`smart_lock` needs a broker: set `host` under [mqtt]")
        if self.fire_releases and self.lock.kind == "fail-secure" and not self.may_hold:
            raise ValueError(
                "`fire.releases` keeps a fail-secure lock powered for as long as the alarm lasts, "
                "so it needs `lock.continuous_duty = true`"
            )

    @property
    def fire_releases(self) -> bool:
        if self.fire is None:
            return False
        return self.lock.kind == "fail-safe" if self.fire.releases is None else self.fire.releases

    @property
    def has_lock(self) -> bool:
        """A real one."""
        return bool(self.relay.pin or self.smart_lock)

    @property
    def pulse_seconds(self) -> float:
        return (self.smart_lock or self.relay).pulse_seconds

    @property
    def may_hold(self) -> bool:
        """A motor bolt has no coil to overheat."""
        return bool(self.lock.continuous_duty or self.smart_lock)

    @property
    def scans_on_request(self) -> bool:
        bell = self.mqtt.doorbell if self.mqtt else None
        return bool(self.scan_button or (bell and bell.press_to_scan))

    @property
    def takes_pictures(self) -> bool:
        """Of visitors, for the journal or for Home Assistant."""
        return self.journal.snapshots or bool(self.mqtt and self.mqtt.pictures)

    @property
    def has_reader(self) -> bool:
        return bool(self.wiegand or self.osdp)

    def switches(self) -> dict[str, Switch]:
        """Those that are wired, by the name of their table."""
        return {k: v for k, v in msgspec.structs.asdict(self).items() if isinstance(v, Switch)}

    def outputs(self) -> dict[str, Output]:
        """Those that are wired, other than the relay."""
        return {k: v for k, v in msgspec.structs.asdict(self).items() if isinstance(v, Output)}

    def pins(self) -> dict[str, int]:
        """Every pin in use, by its key."""
        parts: dict[str, Switch | Output] = {**self.switches(), **self.outputs()}
        pins = {"relay.pin": self.relay.pin} if self.relay.pin else {}
        if self.wiegand:
            pins |= {"wiegand.d0": self.wiegand.d0, "wiegand.d1": self.wiegand.d1}
        return pins | {f"{name}.pin": part.pin for name, part in parts.items()}


def read_config_bytes(path: Path) -> bytes:
    """With Unix line ends, and only if the parser can safely be given it."""
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}.") from error
    if len(data) > _MOST_BYTES:
        raise ConfigError(
            f"{path} is larger than {_MOST_BYTES >> 10} KiB. Check that it is the settings file."
        )
    for number, line in enumerate(data.splitlines(), 1):
        if line.count(b".") > _MOST_DOTS:
            raise ConfigError(f"{path} has over {_MOST_DOTS} dots in line {number}. Shorten it.")
    return b"\n".join(data.splitlines())


def parse_toml(text: str) -> dict[str, Any]:
    """Raises `ValueError`, whatever is wrong with it."""
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError("its brackets are nested too deeply") from None
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"{error}{_pasted_character(text, str(error))}") from error


def _pasted_character(text: str, error: str) -> str:
    """Names a no-break space, a curly quote or a backquote, which are hard to see as the cause."""
    if place := re.search(r"line (\d+), column (\d+)", error):
        found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
        if found == "`" or not found.isascii():
            return f", where it has a {unicodedata.name(found, 'stray character').lower()}"
    return ""


def read_config(path: Path) -> Config:
    try:
        tables = parse_toml(read_config_bytes(path).decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise ConfigError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except ValueError as error:
        raise ConfigError(f"{path} is not valid TOML: {error}.") from error
    try:
        return msgspec.convert(tables, Config)
    except msgspec.ValidationError as error:
        cause = " ".join(str(error).replace("`$.", "`").replace(" | null", "").split())
        raise ConfigError(
            f"{path}: {cause}. `facelatch manual door` lists the settings."
        ) from error
