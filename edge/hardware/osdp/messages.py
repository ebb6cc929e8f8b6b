"""What passes between the control process and the OSDP process. `Signals` follow the job."""

import sys

import msgspec

from edge.hardware.reader import Message
from edge.system.settings.osdp import OsdpSettings

HEARTBEAT_SECONDS = 1.0
NO_LIBRARY = (
    f"OSDP needs libosdp and pyserial. Run: {sys.executable} -m pip install 'libosdp[serial]'"
)


class Job(msgspec.Struct, frozen=True):
    settings: OsdpSettings
    key: bytes


class Report(msgspec.Struct, frozen=True):
    message: Message | None
    """None is a heartbeat."""
    time: float
