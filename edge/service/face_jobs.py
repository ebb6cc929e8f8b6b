"""Work on faces, which `face_worker` does in a child: the control process loads no numpy.

A job writes only into its `folder`, so whatever becomes of it, the door's files are untouched.
"""

from pathlib import Path

import msgspec

from edge.store.templates import FaceOwner
from edge.system.settings.faces import FacePolicy

WORKER = "edge.service.face_worker"
MODEL_FILE = "model"
MAX_UPLOADED_FILES = 50
MAX_UPLOADED_BYTES = 300 << 20


class Rebuild(msgspec.Struct, frozen=True, tag=True):
    """Part a bundle from its people, once it has proved that it runs, and find a template under
    its model for each face in `owners`. The answer is the ids of those that have one."""

    bundle: Path
    policy: FacePolicy
    folder: Path
    owners: dict[str, FaceOwner]
    portraits: dict[str, Path]
    """The first source of templates: portraits to enrol again."""
    labels: dict[str, str]
    """The second: the face id of each of the bundle's own people."""
    stores: list[Path]
    """The last: folders with a template store."""


class Enrol(msgspec.Struct, frozen=True, tag=True):
    """Make portraits and a template from one person's photos and clips."""

    bundle: Path
    policy: FacePolicy
    folder: Path
    upload: Path
    """A zip."""
    face_id: str
    owner: FaceOwner
    replaces: str | None


class Enrolment(msgspec.Struct, frozen=True):
    portraits: int
    left_out: dict[str, str]
    resembles: list[str]
    """Face ids."""
    differs: bool
    """The face is unlike the one that it replaces."""


class Screen(msgspec.Struct, frozen=True, tag=True):
    """The answer is the places of the snapshots that clearly show none of these faces."""

    bundle: Path
    face_ids: list[str]
    snapshots: list[bytes]
    deadline: float
    """On the monotonic clock."""


FaceJob = Rebuild | Enrol | Screen
