"""Photos in, a bundle out."""

from collections.abc import Mapping, Sequence

import msgspec

from calibration import console
from calibration.household import fit_household
from calibration.kit import Kit
from calibration.photos.album import Album
from calibration.photos.harvest import Harvest, harvest
from calibration.tightening import tightened_threshold
from edge.bundle.archive import FORMAT_VERSION, Manifest
from edge.bundle.contents import Bundle
from edge.enrol.figures import FigureFinder
from edge.errors import FacelatchError
from edge.faces.detect import Detector
from edge.match.sample import Samples
from edge.match.strangers import threshold


def train_bundle(album: Album, kit: Kit, *, demo: bool = False) -> Bundle:
    return enrol(read_faces(album, kit), kit, demo=demo)


def read_faces(album: Album, kit: Kit) -> Harvest:
    agreement = kit.agreement()
    find = FigureFinder(Detector(kit.networks.detector), kit.sampler(), agreement)
    found = harvest(album, find, agreement.levels)
    console.list_left_out(found.left_out)
    for path, note in sorted(found.notes.items()):
        console.say(f"Kept {path}: {note}")
    if faceless := [person for person, figures in found.figures.items() if not figures]:
        raise FacelatchError(
            f"no usable photo of {', '.join(faceless)}. Add one that shows the face alone and "
            "from the front, or remove the folder."
        )
    return found


def enrol(found: Harvest, kit: Kit, *, demo: bool = False) -> Bundle:
    samples = {name: [one.samples for one in figures] for name, figures in found.figures.items()}
    bundle = fit_bundle(samples, kit, demo=demo)
    if kit.negatives:
        bar = threshold(kit.settings.stranger_rate, len(samples))
        raised = bundle.manifest.threshold
        outcome = f"raise it to {raised:.2f}" if raised > bar else "bear it out"
        console.say(f"The threshold was {bar:.2f}, and your strangers {outcome}.")
    return bundle


def fit_bundle(samples: Mapping[str, Sequence[Samples]], kit: Kit, *, demo: bool = False) -> Bundle:
    """`samples` holds each person's, file by file."""
    people = tuple(samples)
    matcher = fit_household(list(samples.values()), kit.background)
    rate, liveness = kit.settings.stranger_rate, kit.settings.liveness
    bar = threshold(rate, len(people))
    manifest = Manifest(FORMAT_VERSION, people, rate, bar, liveness, demo, kit.settings.front_end)
    if kit.negatives and people:
        raised = tightened_threshold(manifest, matcher, kit.negatives)
        manifest = msgspec.structs.replace(manifest, threshold=raised)
    return Bundle(manifest, kit.networks, matcher)
