"""How a new model could widen access: by weaker checks, or by another face under a known name.

`model_worker` does the work on templates in a child, because the control process loads no numpy.
"""

from pathlib import Path

import msgspec

from edge.domain.imports.review import ModelChange
from edge.domain.rules import Rules
from edge.recognition.bundle.archive import Manifest, read_manifest
from edge.service.context import Context
from edge.service.gallery import face_ids_by_label
from edge.system import processes
from edge.system.settings.faces import Liveness

_WORKER = "edge.service.model_worker"
_JOB_SECONDS = 900
_DIFFERS = "a face that is unlike the one that they have now"
_UNCOMPARED = "a face that cannot be compared with the one that they have now"


class Source(msgspec.Struct, frozen=True):
    """A model, and where its templates are."""

    bundle: Path
    labels: dict[str, str]
    """The face id of each of the bundle's own people."""
    stores: list[Path]
    """Folders with more templates and with portraits. A later one outranks an earlier."""


class Compare(msgspec.Struct, frozen=True, tag=True):
    """The answer says of each face whether both show one person, or None if nothing can tell."""

    installed: Source
    offered: Source
    face_ids: dict[str, str]
    """Each installed face's id on the offered side, where it may have been taught otherwise."""


class Tighten(msgspec.Struct, frozen=True, tag=True):
    """Give the draft in `folder` the installed model's checks, where its own are weaker."""

    installed: Path
    folder: Path


def model_change(door: Context, offered: Source, theirs: Rules) -> ModelChange:
    """`theirs` says whose the offered faces are."""
    rules, installed = door.rules, door.gallery.manifest()
    with_portraits = door.gallery.portraits.face_ids()
    pairs, doubts = {}, {}
    for person in theirs.people.values():
        ours = rules.people[person.id].face if person.id in rules.people else None
        # Any other face is new to the review, or is made again from the door's own portraits.
        is_remade = ours and ours.label is None and ours.id in with_portraits
        if ours and person.face and ours.origin == person.face.origin and not is_remade:
            pairs[ours.id] = person.face.id
    if pairs:
        labels = face_ids_by_label(installed.people if installed else (), with_portraits)
        job = Compare(Source(door.places.bundle, labels, [door.places.state]), offered, pairs)
        verdicts = processes.call(_WORKER, job, dict[str, bool | None], _JOB_SECONDS)
        for face_id, agrees in verdicts.items():
            if not agrees and (holder := rules.people.holder(face_id)):
                doubts[holder.id] = _UNCOMPARED if agrees is None else _DIFFERS
    weakenings = installed and _weakenings(door, installed, read_manifest(offered.bundle))
    return ModelChange(weakenings or (), doubts)


def keep_checks(door: Context, draft: Path) -> None:
    processes.call(_WORKER, Tighten(door.places.bundle, draft), type(None), _JOB_SECONDS)


def checks_less(new: Liveness, old: Liveness) -> bool:
    return new.needs_network < old.needs_network or new.needs_depth < old.needs_depth


def _weakenings(door: Context, old: Manifest, new: Manifest) -> list[str]:
    found = []
    was, mode = map(door.config.faces.liveness_for, (old.liveness, new.liveness))
    if checks_less(mode, was):
        found.append(f"liveness goes from {was} to {mode}")
    if new.stranger_rate > old.stranger_rate:
        rates = (f"1 in {1 / each.stranger_rate:,.0f}" for each in (old, new))
        found.append("the stranger rate goes from {} to {}".format(*rates))
    return found
