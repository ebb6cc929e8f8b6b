"""What installing a bundle and restoring a backup share: a review, and a safe order of writes."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from edge.domain.changes import Actor, ChangeRecord
from edge.domain.edits import without_faces
from edge.domain.imports.review import ModelChange, Review, review
from edge.domain.rules import Rules
from edge.recognition.bundle.archive import model_tag, read_manifest
from edge.service.context import Context
from edge.service.model_change import keep_checks
from edge.store.portraits import PortraitStore
from edge.store.templates import TemplateStore
from edge.system.errors import FacelatchError
from edge.system.files import exists
from edge.system.private import scratch_folder, shred

HasTemplate = Callable[[str], bool]


@dataclass
class Import:
    action: str
    propose: Callable[[Rules, HasTemplate], Rules]
    bundle: Path | None
    """Whose model the door goes by afterwards. With none, faces are kept for a later one."""
    labels: dict[str, str] = field(default_factory=dict)
    """The face id of each of the bundle's people."""
    stores: list[Path] = field(default_factory=list)
    """Folders with more templates."""
    with_portraits: Collection[str] = ()
    extract_portraits: Callable[[str, Path], object] = lambda face_id, folder: None
    model: ModelChange = field(default_factory=ModelChange)
    log: Callable[[Rules], Sequence[ChangeRecord]] = lambda outcome: ()
    """The records that it adds to the change log, given the rules that it leads to."""


def preview(door: Context, source: Import, approval: str | None) -> tuple[Rules, Review]:
    if source.bundle is None:
        return _reviewed(door.rules, source, approval, None)
    portraits = door.gallery.portraits.face_ids().union(source.with_portraits)
    return _reviewed(
        door.rules, source, approval, portraits.union(*_templates_at_hand(door, source))
    )


def take_in(door: Context, actor: Actor, source: Import, approval: str | None) -> Review:
    """Faces go first, then the rules, then the model. Cut short, the door knows fewer faces, and
    never more. The caller holds the gallery's lock."""
    reviews: list[Review] = []
    with scratch_folder(door.places.state) as draft:
        expected, foreseen = preview(door, source, approval)
        usable = _draft_faces(door, source, expected, draft)
        if source.model.weakenings and foreseen.withheld:
            keep_checks(door, draft)

        def apply(rules: Rules) -> Rules:
            outcome, found = _reviewed(rules, source, approval, usable)
            if source.model.weakenings and found.withheld and not foreseen.withheld:
                raise FacelatchError("the rules were changed meanwhile. Try again.")
            reviews.append(found)
            return outcome

        # A template in doubt may take an approved one's place, so it waits for the rules.
        replaced = _faces_in_doubt(door.rules, source)
        if not replaced:
            door.gallery.add_faces(draft)
        try:
            door.commit(actor, source.action, apply, restored=source.log(expected))
            if replaced:
                for face_id in replaced:
                    shred(door.gallery.portraits.path(face_id))
                door.gallery.add_faces(draft)
            if source.bundle:
                door.gallery.swap_model(draft)
        finally:
            door.prune_faces()
            door.gallery.on_change()
    return reviews[0]


def _faces_in_doubt(rules: Rules, source: Import) -> set[str]:
    people = filter(None, map(rules.people.get, source.model.doubts))
    return {person.face.id for person in people if person.face}


def _reviewed(
    rules: Rules, source: Import, approval: str | None, usable: set[str] | None
) -> tuple[Rules, Review]:
    def has_template(face_id: str) -> bool:
        return usable is None or face_id in usable

    proposal = without_faces(source.propose(rules, has_template), has_template)
    return review(rules, proposal, approval, source.model)


def _templates_at_hand(door: Context, source: Import) -> tuple[set[str], set[str]]:
    """The faces that have one for the import's model: at the door, and in the import."""
    model = model_tag(read_manifest(source.bundle)) if source.bundle else None
    here, *others = (TemplateStore(f).owners(model) for f in (door.places.state, *source.stores))
    return set(here), set(source.labels.values()).union(*others)


def _draft_faces(door: Context, source: Import, rules: Rules, draft: Path) -> set[str] | None:
    own = door.gallery.portraits.face_ids() - _faces_in_doubt(door.rules, source)
    here, brought = _templates_at_hand(door, source)
    to_enrol: dict[str, Path] = {}
    for face in filter(None, (person.face for person in rules.people.values())):
        if face.id not in own and face.id in source.with_portraits:
            source.extract_portraits(face.id, draft)
        # Under version 1 a new face kept its id, so portraits outrank an imported template.
        is_made_again = face.label is None if face.id in brought else face.id not in here
        if is_made_again:
            store = door.gallery.portraits if face.id in own else PortraitStore(draft)
            if exists(path := store.path(face.id)):
                to_enrol[face.id] = path
    if source.bundle is None:
        return None
    return door.gallery.rebuild(source.bundle, draft, rules, source.labels, to_enrol, source.stores)
