"""A door that the released program made, with its templates still inside the bundle."""

import tempfile
from pathlib import Path

from edge.recognition.bundle.contents import load_bundle
from edge.recognition.enrolment.household import pack_templates
from tests.at_rest.card import found_on_card, write_key


def test_it_is_encrypted_whole(old, tmp_path):
    door = old.door.upgraded(tmp_path / "state")
    templates = pack_templates(load_bundle(door.state / "installed.bundle").matcher.templates)
    known = {"templates": set(templates), "pictures": {old.snapshot, *old.portraits.values()}}
    assert found_on_card(door.state, known) == {*known, "a JPEG"}
    with tempfile.TemporaryDirectory(dir="/dev/shm") as stick:
        door("encryption", "on", "--key-file", write_key(Path(stick, "key")))
        assert found_on_card(door.state, known) == set()
        assert door.portraits(tmp_path / "portraits") == old.portraits
        assert door.visit(old.faces.visits["first"][0]) == ("unlock", "first")
