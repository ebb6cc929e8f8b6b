"""A door and a backup that the released program made, under today's."""

from tests.program import train
from tests.released.door import PASSPHRASE, Door


def holds(now, then):
    """Today's program may say more, but nothing different."""
    return now.items() >= then.items()


def assert_whole(door, old, folder):
    people = door.people()
    assert people.keys() == old.people.keys() == {"first", "second", "third", "Zoë"}
    for name, person in old.people.items():
        # Whether someone with a schedule may enter depends on when the test runs.
        assert holds(people[name], {key: person[key] for key in person.keys() - {"refusal"}})

    assert len(old.portraits) == len(old.faces.newcomer)
    assert door.portraits(folder / "portraits") == old.portraits

    journal = door.lines("log")[: len(old.journal)]
    for now, then in zip(journal, old.journal, strict=True):
        assert holds(now, then | {"id": now["id"]})  # a restore numbers them afresh
    [refusal] = [entry for entry in journal if entry["event"] == "deny"]
    assert door.snapshot(refusal, folder / "snapshot.jpg") == old.snapshot

    assert door.visit(old.faces.newcomer_visit) == ("unlock", "Zoë")
    assert door.visit(old.faces.visits["third"][0]) == ("deny", "revoked")


def test_the_door_opens_whole(old, tmp_path):
    assert_whole(old.door.upgraded(tmp_path / "state"), old, tmp_path)


def test_the_backup_restores_whole_on_a_new_door(old, tmp_path):
    door, settings = Door(tmp_path / "state"), tmp_path / "door.toml"
    door("restore", old.backup, "--yes", "--settings", settings, typed=PASSPHRASE)
    assert settings.read_text() == old.settings
    settings.rename(door.state / "door.toml")
    assert_whole(door, old, tmp_path)


def test_someone_with_portraits_needs_no_new_photos_for_a_new_bundle(old, orl_household, tmp_path):
    door = old.door.upgraded(tmp_path / "state")
    door("install", orl_household.bundle)
    assert door.visit(old.faces.newcomer_visit) == ("unlock", "Zoë")
    assert door.visit(old.faces.strangers[1]) == ("deny", "no match")


def test_an_older_backup_does_not_bring_back_a_face_that_was_trained_over(old, models, tmp_path):
    door, successor = old.door.upgraded(tmp_path / "state"), old.faces.strangers[1]
    bundle = train(tmp_path, {"first": [successor]}, models, "--liveness", "off")
    door("install", bundle, "--widen-access")
    door("restore", old.backup, "--yes", typed=PASSPHRASE)
    assert door.visit(old.faces.visits["first"][0]) == ("deny", "no match")
    assert door.visit(successor) == ("unlock", "first")
