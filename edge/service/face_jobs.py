"""Work on faces, which `face_worker` does in a child: the control process loads no numpy.

A job writes only into its `folder`, so whatever becomes of it, the door's files are untouched.
"""

from pathlib import Path

import msgspec

from edge.domain.credentials import Face
from edge.store.portraits import Portraits
from edge.store.templates import FaceOwner
from edge.system.settings.faces import FacePolicy

WORKER = "edge.service.face_worker"
MODEL_FILE = "model"
MAX_UPLOADED_FILES = 50
MAX_UPLOADED_BYTES = 300 << 20


class TaughtFace(msgspec.Struct, frozen=True):
    face: Face
    portraits: Path
    """It may be that of the person's face before they were trained again."""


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
    taught: list[TaughtFace]
    """These faces are then taught their pictures again."""


class Choose(msgspec.Struct, frozen=True, tag=True):
    """Make portraits from a guest's photos, without a look at anyone else's template."""

    bundle: Path
    policy: FacePolicy
    folder: Path
    upload: Path
    """A zip."""


class Chosen(msgspec.Struct, frozen=True):
    portraits: Portraits
    left_out: dict[str, str]


class Enrol(msgspec.Struct, frozen=True, tag=True):
    """Make portraits and a template from one person's photos and clips."""

    bundle: Path
    policy: FacePolicy
    folder: Path
    upload: Path | None
    """A zip."""
    portraits: Portraits
    """In place of an upload."""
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


class Offer(msgspec.Struct, frozen=True):
    """What an owner wants taught, and what they have overridden."""

    time: float
    despite_likeness: bool
    despite_difference: bool
    preview: bool
    portraits: dict[str, bytes] = {}
    """By source."""

    def goes_ahead(self, *, resembles: bool, differs: bool) -> bool:
        alike, unlike = (
            resembles and not self.despite_likeness,
            differs and not self.despite_difference,
        )
        return not (self.preview or alike or unlike)


class _OnFace(msgspec.Struct, frozen=True, tag=True):
    bundle: Path
    policy: FacePolicy
    folder: Path
    owner: FaceOwner
    face: Face
    portraits: Path


class Teach(_OnFace, frozen=True):
    """Draft the face that comes of teaching this one. It writes nothing unless it goes ahead."""

    offer: Offer
    upload: Path | None
    """A zip of photos."""


class Lesson(msgspec.Struct, frozen=True):
    face: Face | None
    """None if nothing was drafted."""
    pictures: list[bytes]
    left_out: dict[str, str]
    resembles: list[str]
    """Face ids."""
    differs: bool


class UndoTeaching(_OnFace, frozen=True):
    before: Face
    """The face to draft, which has fewer taught pictures."""


class Screen(msgspec.Struct, frozen=True, tag=True):
    """The answer is the places of the snapshots that clearly show none of these faces."""

    bundle: Path
    face_ids: list[str]
    snapshots: list[bytes]
    deadline: float
    """On the monotonic clock."""


FaceJob = Rebuild | Choose | Enrol | Teach | UndoTeaching | Screen
