"""What the control and vision processes say to each other, one JSON line each. Free of numpy.

control: Job          Proceed        any other order...
vision:       Loaded           Ready  any other report...  Ended, or at any point Failed

A reload is answered with Loaded and Ready again.
"""

import msgspec

from edge.domain.live_view import Capture, View
from edge.domain.verdict import Verdict
from edge.recognition.bundle.archive import Manifest
from edge.recognition.camera.source import Source
from edge.system.settings.camera import CameraConfig
from edge.system.settings.faces import FacePolicy


class Job(msgspec.Struct, frozen=True):
    """Sent down a pipe, because any user can read a command line and `source` holds a password."""

    encoded_bundle_path: bytes
    source: Source
    camera: CameraConfig
    faces: FacePolicy
    on_request: bool = False
    """No frame is examined unless a `LookAgain` covers it."""
    has_lamp: bool = False
    real_pins: bool = True


class Proceed(msgspec.Struct, frozen=True, tag=True):
    """The manifest is accepted."""


class Reload(msgspec.Struct, frozen=True, tag=True):
    """Another bundle is installed. The old one runs until the new one has loaded."""


class LookAgain(msgspec.Struct, frozen=True, tag=True):
    until: float


class Show(msgspec.Struct, frozen=True, tag=True):
    """Send the live view."""

    until: float


class StartCapture(msgspec.Struct, frozen=True, tag=True):
    """Take portraits, and judge nobody meanwhile."""


class CancelCapture(msgspec.Struct, frozen=True, tag=True):
    """Drop the portraits, and judge visitors again."""


Order = Proceed | Reload | LookAgain | Show | StartCapture | CancelCapture


class Loaded(msgspec.Struct, frozen=True, tag=True):
    """The networks run. The camera stays shut until control has accepted the first manifest."""

    manifest: Manifest


class Ready(msgspec.Struct, frozen=True, tag=True):
    """A frame has come."""


class Heartbeat(msgspec.Struct, frozen=True, tag=True):
    """Frames are still being dealt with."""


class Seen(msgspec.Struct, frozen=True, tag=True):
    verdict: Verdict
    portrait: bytes | None = None
    """Of a face that was not recognised, if it is fit to teach."""


class Stirred(msgspec.Struct, frozen=True, tag=True):
    """Something moves, and it is too dark to tell what."""


class Picture(msgspec.Struct, frozen=True, tag=True):
    """Sent with the first new frame, and whenever the picture's fault changes."""

    fault: str | None


class Frozen(msgspec.Struct, frozen=True, tag=True):
    """The camera sends only frames that it has sent before. Opening it again may cure that."""

    cause: str


class Ended(msgspec.Struct, frozen=True, tag=True):
    """The video file is over."""


class Failed(msgspec.Struct, frozen=True, tag=True):
    cause: str
    of_bundle: bool = False


Report = (
    Loaded | Ready | Heartbeat | Seen | Stirred | View | Capture | Picture | Frozen | Ended | Failed
)
