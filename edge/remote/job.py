"""What the control process and the remote process say to each other."""

import msgspec

from edge.config import Config
from edge.door.alarms import Trouble
from edge.places import Places


class RemoteJob(msgspec.Struct, frozen=True):
    """Sent down a pipe, because the settings hold passwords."""

    places: Places
    config: Config


class Condition(msgspec.Struct, frozen=True):
    trouble: Trouble
    cause: str | None
