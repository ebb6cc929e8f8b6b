"""Photos in, a bundle out."""

from pathlib import Path

import msgspec
import numpy as np

from calibration import console
from calibration.household import fit_household
from calibration.kit import Kit
from calibration.photos.agreement import Levels
from calibration.photos.album import Album
from calibration.photos.figures import FigureFinder
from calibration.photos.harvest import Harvest, harvest
from calibration.tightening import tightened_threshold
from edge.arrays import unit_length
from edge.bundle.archive import FORMAT_VERSION, Manifest
from edge.bundle.contents import Bundle
from edge.errors import FacelatchError
from edge.faces.detect import Detector
from edge.match.strangers import threshold


def train_bundle(album: Album, kit: Kit, *, demo: bool = False) -> Bundle:
    agreement = kit.agreement()
    find = FigureFinder(Detector(kit.networks.detector), kit.sampler(), agreement)
    with console.progress("Reading", sum(map(len, album.files.values()))) as advance:
        found = harvest(album, find, agreement.levels, advance)
    console.list_left_out(found.left_out)
    if faceless := [person for person, figures in found.figures.items() if not figures]:
        raise FacelatchError(
            f"no usable photo of {', '.join(faceless)}. Add one that shows the face alone and "
            "from the front, or remove the folder."
        )
    _warn_of_doubles(found, agreement.levels)
    people = tuple(found.figures)
    samples = [[figure.samples for figure in figures] for figures in found.figures.values()]
    matcher = fit_household(samples, kit.background)
    rate, liveness = kit.settings.stranger_rate, kit.settings.liveness
    bar = threshold(rate, len(people))
    manifest = Manifest(FORMAT_VERSION, people, rate, bar, liveness, demo, kit.settings.front_end)
    if kit.negatives:
        raised = tightened_threshold(manifest, matcher, kit.negatives)
        outcome = f"raise it to {raised:.2f}" if raised > bar else "bear it out"
        console.say(f"The threshold was {bar:.2f}, and your strangers {outcome}.")
        manifest = msgspec.structs.replace(manifest, threshold=raised)
    return Bundle(manifest, kit.networks, matcher)


def check_destination(path: Path) -> None:
    """Before the work, so that a slip does not waste it."""
    if not path.parent.is_dir():
        raise FacelatchError(f"the folder {path.parent} does not exist. Create it first.")
    if path.is_dir():
        raise FacelatchError(f"{path} is a folder. Name a file, such as {path / 'door.bundle'}.")
    if path.exists() and not path.is_file():
        raise FacelatchError(f"{path} is not a regular file. Name another.")


def _warn_of_doubles(found: Harvest, levels: Levels) -> None:
    names = list(found.figures)
    means = [np.mean([f.signature for f in figures], axis=0) for figures in found.figures.values()]
    signatures = unit_length(np.array(means))
    for first, second in np.argwhere(np.triu(signatures @ signatures.T >= levels.twin, 1)):
        console.say(
            f"Warning: {names[first]} and {names[second]} look like one person. If they are, "
            "merge their folders; if not, the door may take one for the other, or refuse both."
        )
