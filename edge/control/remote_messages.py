"""What the control process and the remote process say to each other."""

import msgspec

from edge.domain.door.alarms import Trouble
from edge.system.places import Places
from edge.system.settings.config import Config


class RemoteJob(msgspec.Struct, frozen=True):
    """Sent down a pipe, because the settings hold passwords."""

    places: Places
    config: Config


class Condition(msgspec.Struct, frozen=True):
    trouble: Trouble
    cause: str | None
