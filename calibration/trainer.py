"""Photos in, a bundle out."""

from pathlib import Path

import numpy as np

from calibration import console
from calibration.background.statistics import Background
from calibration.household import fit_household
from calibration.photos.agreement import Agreement, Levels
from calibration.photos.album import Album
from calibration.photos.harvest import Harvest, harvest
from edge.arrays import unit_length
from edge.bundle.archive import FORMAT_VERSION, Manifest
from edge.bundle.contents import Bundle, Networks
from edge.errors import FacelatchError
from edge.match.strangers import threshold
from edge.visit.policy import Liveness

STRANGER_RATE = 1e-4


def train_bundle(album: Album, networks: Networks, liveness: Liveness, *, demo: bool) -> Bundle:
    background = Background.load()
    agreement = Agreement(background.faces_for(with_network=bool(networks.verifier)).encoder())
    with console.progress("Reading", sum(map(len, album.files.values()))) as advance:
        found = harvest(album, networks, agreement, advance)
    console.list_left_out(found.left_out)
    if faceless := [person for person, figures in found.figures.items() if not figures]:
        raise FacelatchError(
            f"no usable photo of {', '.join(faceless)}. Add one that shows the face alone and "
            "from the front, or remove the folder."
        )
    _warn_of_doubles(found, agreement.levels)
    people = tuple(found.figures)
    samples = [[figure.samples for figure in figures] for figures in found.figures.values()]
    bar = threshold(STRANGER_RATE, len(people))
    manifest = Manifest(FORMAT_VERSION, people, STRANGER_RATE, bar, liveness, demo)
    return Bundle(manifest, networks, fit_household(samples, background))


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
