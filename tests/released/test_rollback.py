"""An upgrade that is killed, or that the installer takes back."""

import signal

from tests.program import facelatch
from tests.released.door import Door
from tests.released.test_door import holds
from tests.service.test_commands import Owner

# Kills the program just before its nth rename or removal of a file.
KILLED = """
import os, signal, sys
left = int(sys.argv.pop(1))
sys.dont_write_bytecode = True  # a new .pyc file is renamed too
def count(event, arguments):
    global left
    if event in ("os.rename", "os.remove") and (left := left - 1) == 0:
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(count)
"""


def assert_works_as_before(door, old):
    assert {name: p["ways_in"] for name, p in door.people().items()} == {
        name: p["ways_in"] for name, p in old.people.items()
    }
    assert door.visit(old.faces.newcomer_visit) == ("unlock", "Zoë")
    assert door.lines("log")[: len(old.journal)] == old.journal


def test_the_released_program_opens_a_door_that_todays_has_run(old, release, tmp_path):
    door = old.door.upgraded(tmp_path / "state")
    assert door.visit(old.faces.visits["first"][0]) == ("unlock", "first")
    assert_works_as_before(Door(door.state, release), old)


def test_a_change_during_the_installers_trial_leaves_its_files_alone(old, release, tmp_path):
    door = old.door.upgraded(tmp_path / "state")
    (door.state / "upgrading").touch()
    result = facelatch("people", "forget", "Zoë", "--yes", "--state", door.state)
    assert "an upgrade is on trial" in result.stderr
    assert "Zoë" not in door.people()
    assert_works_as_before(Door(door.state, release), old)


def test_after_a_change_the_released_program_admits_nobody(old, release, tmp_path):
    door = old.door.upgraded(tmp_path / "state")
    door("people", "revoke", "first")
    assert {p["refusal"] for p in Door(door.state, release).people().values()} == {"rules damaged"}


def test_a_kill_at_any_step_of_the_migration_loses_nothing(old, preloaded, tmp_path):
    """Forgetting migrates the rules, and also takes the templates out of the old bundle."""
    for step in range(1, 100):
        door = old.door.upgraded(tmp_path / str(step))
        forget = ["people", "forget", "third", "--yes", "--state", door.state]
        done = preloaded.run(step, *forget, prelude=KILLED)
        owner = Owner(door.state)
        people = owner.people()
        assert people.keys() | {"third"} == old.people.keys()
        assert owner.templates().keys() == people.keys()
        assert all(holds(p, old.people[n] | {"refusal": p["refusal"]}) for n, p in people.items())
        assert people["Zoë"]["enrolled_here"]
        assert "third" in people or not owner.holds(b"third")
        if done.returncode != -signal.SIGKILL:
            break
    assert (done.returncode, step > 5) == (0, True)
