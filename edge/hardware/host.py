"""The system around the door: where its files are, and its service manager."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from edge.hardware.boot import BOOT_CONFIG
from edge.system.errors import FacelatchError
from edge.system.processes import output_of

_UNIT = "/etc/systemd/system/facelatch.service"


@dataclass(frozen=True)
class Host:
    root: Path = Path("/")
    group: str = "facelatch"

    def path(self, absolute: str | Path) -> Path:
        return self.root / Path(absolute).relative_to("/")

    def read(self, absolute: str | Path) -> str | None:
        try:
            return self.path(absolute).read_text(encoding="latin-1").strip("\0\n")
        except OSError:
            return None

    @property
    def is_pi(self) -> bool:
        return "Raspberry Pi" in (self.read("/proc/device-tree/model") or "")

    @property
    def boot_config(self) -> Path:
        return self.path(BOOT_CONFIG)

    @property
    def has_service(self) -> bool:
        return self.path(_UNIT).exists()

    @property
    def is_booted(self) -> bool:
        """False while an image is being prepared in a chroot."""
        return self.path("/run/systemd/system").is_dir()

    def service_is_wanted(self) -> bool:
        """Also true between two tries of a door that keeps failing."""
        if not (self.has_service and self.is_booted):
            return False
        return output_of("systemctl", "is-active", "facelatch").startswith("activ")

    def tell_service(self, verb: str) -> None:
        # In a session of its own, out of reach of Ctrl-C and of a dropped SSH connection.
        done = subprocess.run(
            ["systemctl", "--no-ask-password", verb, "facelatch"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            start_new_session=True,
        )
        if done.returncode:
            raise service_error(verb)


def service_error(verb: str) -> FacelatchError:
    return FacelatchError(f"cannot {verb} the service. Use sudo, and see: journalctl -u facelatch")
