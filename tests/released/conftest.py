"""Bundles, a door and a backup that the released code makes. Each is made once: work on copies."""

from contextlib import closing
from functools import partial
from types import SimpleNamespace

import pytest

from tests.program import lay_out
from tests.released.door import PASSPHRASE, Door
from tests.released.release import Release

ENROLLED = 5
"""A person's first photos are enrolled, and the rest are visits."""
RESIDENTS = ("first", "second", "third")
# Calibration puts each photo through every imitation camera, which for all would take minutes.
FEWER_PHOTOS = "from calibration import negatives; negatives._PHOTOS_TO_LEARN = 80"


def cast(albums):
    """Three residents, someone to add at the door, and strangers."""
    return SimpleNamespace(
        enrolled={name: album[:ENROLLED] for name, album in zip(RESIDENTS, albums, strict=False)},
        visits={name: album[ENROLLED:] for name, album in zip(RESIDENTS, albums, strict=False)},
        newcomer=albums[3][:ENROLLED],
        newcomer_visit=albums[3][ENROLLED],
        strangers=[album[0] for album in albums[4:]],
    )


def own_network(shared, folder):
    """The options for EdgeFace, with about the fewest strangers that it can be calibrated on."""
    # Given only one photo of each, the released trainer makes a bundle that refuses everyone.
    people = sorted((shared / "data/lfw").iterdir())[:210]
    photos = {p.name: sorted(p.iterdir())[: 2 if n < 40 else 1] for n, p in enumerate(people)}
    strangers = lay_out(folder, photos)
    return [
        *("--verifier", shared / "models/edgeface_xs.onnx", "--preprocessing", "insightface"),
        *("--strangers", strangers, "--stranger-rate", "1/1000"),
    ]


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    with closing(Release(tmp_path_factory.mktemp("release"))) as release:
        yield release


@pytest.fixture(scope="session")
def old_bundle(request, once, release, models, orl):
    """Gives the bundle of a kind, and its faces. Only "orl" needs nothing from ../shared."""

    def train(kind, folder):
        if kind == "orl":
            faces, options = cast(orl), ["--models", models, "--liveness", "off"]
        else:
            shared = request.getfixturevalue("shared")
            albums = (sorted(p.iterdir()) for p in sorted((shared / "data/caltech").iterdir()))
            faces = cast([album[:9] for album in albums if len(album) >= 9])
            options = ["--models", shared / "models"]
            if kind == "none":
                options += ["--verifier", "none"]
            elif kind == "file":
                options += own_network(shared, folder / "strangers")
        bundle, photos = folder / "old.bundle", lay_out(folder, faces.enrolled)
        result = release("train", photos, "-o", bundle, *options, prelude=FEWER_PHOTOS)
        assert result.returncode == 0, result.stderr
        return bundle, faces

    return lambda kind: once(f"released-{kind}", partial(train, kind))


@pytest.fixture(scope="session")
def old(once, release, old_bundle):
    """A door that has been used, its backup, and what the released program says that they hold."""
    return once("old", partial(use_door, release, *old_bundle("orl")))


def use_door(release, bundle, faces, folder):
    door = Door(folder / "state", release)
    door("install", bundle)
    settings = "[relay]\npulse_seconds = 0.5\n[journal]\nsnapshots = true\n"
    (door.state / "door.toml").write_text(settings)
    door.add("Zoë", faces.newcomer, "--card", "12:345")
    door("people", "set", "second", "--pin", "--schedule", "mon-fri 08:00-18:00", typed="492817")
    door("people", "revoke", "third")
    assert door.visit(faces.strangers[0]) == ("deny", "no match")
    journal = door.lines("log")
    [refusal] = [entry for entry in journal if entry["event"] == "deny"]
    door("backup", folder / "old.backup", typed=PASSPHRASE)
    return SimpleNamespace(
        door=Door(door.state),
        backup=folder / "old.backup",
        faces=faces,
        settings=settings,
        people=door.people(),
        journal=journal,
        portraits=door.portraits(folder / "portraits"),
        snapshot=door.snapshot(refusal, folder / "snapshot.jpg"),
    )
