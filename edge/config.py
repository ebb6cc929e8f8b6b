"""door.toml."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from edge.errors import FacelatchError
from edge.visit.policy import FacePolicy

HeaderPin = Annotated[int, msgspec.Meta(ge=2, le=27)]
"""A GPIO (BCM) number. GPIO 0 and 1 belong to a HAT's identity chip."""

Rotation = Literal[0, 90, 180, 270]

_PINS_WITH_FIXED_PULL_UP = (2, 3)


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


class CameraConfig(_Table, frozen=True):
    source: str | Annotated[int, msgspec.Meta(ge=0)] = "pi"
    rotation: Rotation = 0
    """Degrees clockwise that make the picture upright."""


class Overrides(_Table, frozen=True):
    """What may drive real pins only on the owner's word."""

    allow_video_file: bool = False
    allow_liveness_off: bool = False


class Config(_Table, frozen=True):
    relay: RelayConfig = RelayConfig()
    camera: CameraConfig = CameraConfig()
    faces: FacePolicy = FacePolicy()
    overrides: Overrides = Overrides()


def read_config(path: Path) -> Config:
    try:
        return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), Config)
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise ConfigError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"{path} is not valid TOML: {error}.") from error
    except msgspec.ValidationError as error:
        cause = " ".join(str(error).replace("`$.", "`").replace(" | null", "").split())
        raise ConfigError(f"{path}: {cause}. The settings are listed in docs/door.md.") from error
