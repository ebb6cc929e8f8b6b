"""What the checks share: the door's files, its settings, and whether it is running."""

import os
from dataclasses import dataclass

from edge.hardware.host import Host
from edge.service.messages.door import Status
from edge.system.places import Places
from edge.system.settings.config import Config


@dataclass(frozen=True)
class DoorState:
    places: Places
    host: Host
    config: Config | None
    """None if the settings cannot be read."""
    status: Status | None
    """From the running door."""
    in_use: bool
    """A door has, or is about to take, the camera and the pins."""

    @property
    def state_is_closed(self) -> bool:
        state = self.places.state
        return os.path.lexists(state) and not os.access(state, os.R_OK | os.X_OK)

    def alarm(self, name: str) -> str | None:
        return self.status.alarms.get(name) if self.status else None
