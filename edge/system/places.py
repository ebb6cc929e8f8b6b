"""Where a door keeps its files."""

from dataclasses import dataclass
from pathlib import Path

import platformdirs

from edge.system.settings.config import Config, ConfigError, read_config

SERVICE_STATE = Path("/var/lib/facelatch")
SERVICE_RUNTIME = Path("/run/facelatch")
SERVICE_CONFIG = Path("/etc/facelatch/door.toml")


@dataclass(frozen=True)
class Places:
    state: Path
    runtime: Path
    """For what must be writable even when the disk is full or read-only."""
    config: Path
    config_is_named: bool = False

    @classmethod
    def of(cls, state: Path | None = None, config: Path | None = None) -> "Places":
        """Where the service is installed, it is the door that every command means."""
        if state is None:
            own = platformdirs.user_state_path("facelatch", appauthor=False)
            state = SERVICE_STATE if SERVICE_STATE.is_dir() else own
        state = state.absolute()  # claiming a real pin changes the working directory
        runtime, usual = (
            (SERVICE_RUNTIME, SERVICE_CONFIG)
            if state == SERVICE_STATE
            else (state, state / "door.toml")
        )
        return cls(state, runtime, config.absolute() if config else usual, config is not None)

    @property
    def socket(self) -> Path:
        return self.runtime / "control.sock"

    @property
    def bundle(self) -> Path:
        return self.state / "installed.bundle"

    @property
    def journal(self) -> Path:
        return self.state / "journal.db"

    @property
    def unsaved_rules(self) -> Path:
        """In memory on a Pi: a change that the disk has refused still outlives a crash."""
        return self.runtime / "rules.unsaved"

    @property
    def certificate(self) -> Path:
        """The page's own, with its key."""
        return self.state / "page-certificate.pem"

    @property
    def upgrade_marker(self) -> Path:
        """The installer keeps this file for as long as it may go back to the last release."""
        return self.runtime / "upgrading"

    @property
    def site_marker(self) -> Path:
        """It exists if the door has had a site, which spares other doors the question."""
        return self.runtime / "site"

    def read_config(self) -> Config:
        """The defaults, if no file was named and there is none."""
        try:
            return read_config(self.config)
        except ConfigError as error:
            absent = isinstance(error.__cause__, FileNotFoundError | NotADirectoryError)
            if self.config_is_named or not absent:
                raise
        return Config()
