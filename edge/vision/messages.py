"""What the control and vision processes say to each other, one JSON line each. Free of numpy.

control: Job            PROCEED
vision:       Loaded             Ready  (Seen | Heartbeat)...  Ended, or at any point Failed
"""

import msgspec

from edge.bundle.archive import Manifest
from edge.camera.source import Source
from edge.config import Rotation
from edge.visit.policy import FacePolicy
from edge.visit.verdict import Verdict

PROCEED = b"proceed\n"


class Job(msgspec.Struct, frozen=True):
    """Sent down a pipe, because any user can read a command line and `source` holds a password."""

    encoded_bundle_path: bytes
    source: Source
    rotation: Rotation
    faces: FacePolicy


class Loaded(msgspec.Struct, frozen=True, tag=True):
    """The networks run. The camera stays shut until control has accepted this manifest."""

    manifest: Manifest


class Ready(msgspec.Struct, frozen=True, tag=True):
    """The first frame has come."""


class Heartbeat(msgspec.Struct, frozen=True, tag=True):
    """A frame has been dealt with."""


class Seen(msgspec.Struct, frozen=True, tag=True):
    verdict: Verdict


class Ended(msgspec.Struct, frozen=True, tag=True):
    """The video file is over."""


class Failed(msgspec.Struct, frozen=True, tag=True):
    cause: str


Report = Loaded | Ready | Heartbeat | Seen | Ended | Failed


def to_line(message: Job | Report) -> bytes:
    return msgspec.json.encode(message) + b"\n"
