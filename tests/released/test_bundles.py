"""Bundles that the released trainer made, under today's program."""

from pathlib import Path

import pytest

from tests.program import identify
from tests.released.door import Door

KINDS = ("default", "none", "file")


def test_the_released_code_is_what_makes_them(release):
    # In the program's own process, and in a child that is started as the door starts its own.
    prelude = """
import subprocess, sys
show = "import edge.cli.main as main; print(main.__file__, flush=True)"
exec(show)
sys.exit(subprocess.call([sys.executable, "-P", "-c", show]))
"""
    own, childs = release(prelude=prelude).stdout.splitlines()
    assert Path(own).is_relative_to(release.folder)
    assert childs == own


@pytest.mark.parametrize("kind", ["orl", *KINDS])
def test_its_people_get_in_on_other_photos_and_strangers_do_not(old_bundle, kind):
    bundle, faces = old_bundle(kind)
    expected = {photo: name for name, photos in faces.visits.items() for photo in photos}
    expected |= dict.fromkeys(faces.strangers)
    verdicts = identify(bundle, *expected, "--no-liveness")
    assert {Path(verdict["source"]): verdict["person"] for verdict in verdicts} == expected


@pytest.mark.parametrize("kind", KINDS)
def test_people_can_still_be_added_and_forgotten(old_bundle, kind, tmp_path):
    bundle, faces = old_bundle(kind)
    door = Door(tmp_path / "state")
    door("install", bundle)
    (door.state / "door.toml").write_text('relay.pulse_seconds = 0.5\nfaces.liveness = "passive"')
    door.add("Zoë", faces.newcomer)
    door("people", "forget", "first", "--yes")
    assert door.visit(faces.newcomer_visit) == ("unlock", "Zoë")
    assert door.visit(faces.visits["third"][0]) == ("unlock", "third")
    assert door.visit(faces.visits["first"][0]) == ("deny", "no match")
