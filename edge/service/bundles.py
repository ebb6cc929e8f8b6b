"""Installing a bundle: its model replaces the door's, and its people are taken into the store."""

from collections.abc import Container
from functools import partial
from pathlib import Path

from edge.domain.changes import Actor
from edge.domain.errors import KeptAtHubError
from edge.domain.imports.bundle import BundleProposal, propose_bundle
from edge.domain.rules import Rules
from edge.recognition.bundle.archive import (
    MAX_BYTES,
    check_bundle_start,
    check_could_be_bundle,
    model_tag,
    read_manifest,
)
from edge.service import imports
from edge.service.context import Caller, Context
from edge.service.messages.imports import Install, Installed
from edge.service.model_change import Source, model_change
from edge.service.site_upkeep import close_old_epoch
from edge.system.errors import BundleError
from edge.system.private import spooled


def install(door: Context, caller: Caller, request: Install) -> Installed:
    check_could_be_bundle(caller.file, request.file_name)
    check_start = partial(check_bundle_start, name=request.file_name)
    with spooled(caller.file, door.places.state, MAX_BYTES, check_start) as spool:
        try:
            return install_file(door, caller.actor, spool, request)
        except BundleError as error:
            raise BundleError(str(error).replace(str(spool), request.file_name)) from error


def install_file(
    door: Context, actor: Actor, path: Path, request: Install, *, demo: bool = False
) -> Installed:
    """A bad bundle raises, and changes nothing."""
    if door.rules.membership:
        raise KeptAtHubError
    close_old_epoch(door)  # `run BUNDLE` gets here before the door's chores have begun
    manifest = read_manifest(path)
    door.gallery.check(manifest)
    if manifest.demo and not demo:
        raise BundleError("a demo bundle opens for published photos, and is never installed.")

    def propose(rules: Rules, replaced: Container[str] = ()) -> BundleProposal:
        return propose_bundle(rules, manifest.people, model_tag(manifest), replaced)

    with door.gallery.lock:
        before = door.rules
        proposal = propose(before)
        model = model_change(door, Source(path, _labels(proposal.rules), []), proposal.rules)
        if model.doubts:
            proposal = propose(before, model.doubts)
        source = imports.Import(
            f"bundle of {sum(1 for p in proposal.rules.people.values() if p.face)} installed",
            lambda rules, _: propose(rules, model.doubts).rules,
            path,
            _labels(proposal.rules),
            model=model,
        )
        if request.preview:
            after, review = imports.preview(door, source, request.approval)
        else:
            review, after = imports.take_in(door, actor, source, request.approval), door.rules
    faceless = [
        (was.face, now)
        for was in before.people.values()
        if was.face and (now := after.people.get(was.id)) and not now.face
    ]
    with_faces = [(person.name, person.face) for person in after.people.values() if person.face]
    return Installed(
        faces=len(with_faces),
        review=review,
        waiting=[name for name, face in with_faces if not face.approved],
        forgotten=len(proposal.forgotten),
        ambiguous=proposal.ambiguous,
        reused=proposal.reused,
        dropped=[person.name for _, person in faceless if person.cards or person.pin],
        own_face=sorted(proposal.own_face),
        lost_face=sorted(person.name for face, person in faceless if face.label is None),
    )


def _labels(rules: Rules) -> dict[str, str]:
    faces = filter(None, (person.face for person in rules.people.values()))
    return {face.label: face.id for face in faces if face.label is not None}
