"""Bundles, a door and a backup that the released code makes. Each is made once: work on copies."""

import hashlib
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.program import lay_out
from tests.released.door import PASSPHRASE, Door
from tests.released.release import COMMIT, Release

ENROLLED = 5
"""A person's first photos are enrolled, and the rest are visits."""
RESIDENTS = ("first", "second", "third")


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
    strangers = lay_out(folder, {person.name: sorted(person.iterdir())[:2] for person in people})
    return [
        *("--verifier", shared / "models/edgeface_xs.onnx", "--preprocessing", "insightface"),
        *("--strangers", strangers, "--stranger-rate", "1/1000"),
    ]


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    return Release(tmp_path_factory.mktemp("release"))


@pytest.fixture(scope="session")
def old_bundle(request, tmp_path_factory, release, models, orl):
    """Gives the bundle of a kind, and its faces. Only "orl" needs nothing from ../shared."""

    @cache
    def train(kind):
        folder = tmp_path_factory.mktemp(kind)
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
        bundle = folder / "old.bundle"
        if kind == "file":  # its calibration takes minutes, so it is kept until this file changes
            recipe = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:16]
            bundle = request.config.cache.mkdir("released") / f"{COMMIT}-{recipe}.bundle"
        if not bundle.exists():
            result = release("train", lay_out(folder, faces.enrolled), "-o", bundle, *options)
            assert result.returncode == 0, result.stderr
        return bundle, faces

    return train


@pytest.fixture(scope="session")
def old(tmp_path_factory, release, old_bundle):
    """A door that has been used, its backup, and what the released program says that they hold."""
    folder = tmp_path_factory.mktemp("old")
    bundle, faces = old_bundle("orl")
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
        door=door,
        backup=folder / "old.backup",
        faces=faces,
        settings=settings,
        people=door.people(),
        journal=journal,
        portraits=door.portraits(folder / "portraits"),
        snapshot=door.snapshot(refusal, folder / "snapshot.jpg"),
    )
