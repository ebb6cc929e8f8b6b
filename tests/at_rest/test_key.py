"""Where a key may come from."""

import fcntl
import os
import shlex
import signal
import tempfile
import threading
from pathlib import Path

import pytest

from edge.system.at_rest import new_key
from edge.system.at_rest.cipher import KeyMissingError
from edge.system.at_rest.source import KeyCommand, read_source
from edge.system.errors import FacelatchError
from tests.at_rest.card import write_key
from tests.rig.board import has_ended, wait_until
from tests.service.test_commands import Owner

WORDS = "correct-horse-battery-staple-and-more"


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("--key-file", "{card}", "own card"),
        ("--key-file", "{card}.new", "own card"),
        ("--key-file", "{stick}.link", "own card"),
        ("--key-file", "{stick}.new", "lost at the next reboot"),
        ("--key-file", "{stick}.empty", "gives nothing"),
        ("--key-file", "{stick}.folder/key", "no directory"),
        ("--key-command", "true", "gives nothing"),
        ("--key-command", "false", "status 1"),
        ("--key-command", "printf '%064d\\n' 0", "never set"),
        ("--key-command", "head -c 32 /dev/urandom", "something else each time"),
        ("--key-command", "yes", "no key"),
        ("--key-command", f"echo {WORDS}", "in the command"),
        ("--key-command", "sh -c 'cat {card}'", "on the card"),
        ("--key-command", "no-such-program", "no program"),
        ("--key-command", "cat 'unclosed", "cannot read"),
    ],
)
def test_an_unfit_key_is_refused_and_changes_nothing(tmp_path, stick, option, value, cause):
    card, state = write_key(tmp_path / "key"), tmp_path / "state"
    state.mkdir()
    Path(f"{stick}.link").symlink_to(card)
    Path(f"{stick}.empty").touch()
    with pytest.raises(FacelatchError, match=cause) as refusal:
        Owner(state)("encryption", "on", option, value.format(card=card, stick=stick))
    assert WORDS not in str(refusal.value)
    assert Owner(state)("encryption", "status") == "Encryption is off.\n"
    assert not Path(f"{card}.new").exists()


def test_another_partition_of_the_card_is_the_card(tmp_path):
    for name in ("mmcblk0/mmcblk0p1", "mmcblk0/mmcblk0p2", "sda/sda1"):
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "partition").touch()
    (tmp_path / "dm-0/slaves").mkdir(parents=True)
    (tmp_path / "dm-0/slaves/mmcblk0p2").symlink_to(tmp_path / "mmcblk0/mmcblk0p2")
    disks = [new_key._disks(tmp_path / name) for name in ("mmcblk0/mmcblk0p1", "dm-0", "sda/sda1")]
    assert disks[0] == disks[1] != disks[2]


def test_a_key_file_is_made_and_a_command_that_prints_it_is_the_same_key(
    tmp_path, stick, monkeypatch
):
    monkeypatch.setattr(new_key, "_is_in_memory", lambda folder: False)
    stick.unlink()
    owner = Owner(tmp_path)
    said = owner("encryption", "on", "--key-file", stick)
    assert "Made the key file" in said
    assert stick.stat().st_mode & 0o777 == 0o600
    assert stick.read_text().strip() not in said
    command = shlex.join(["head", "-c", "64", str(stick)])
    assert "on, with the key command" in owner("encryption", "on", "--key-command", command)
    assert not owner.holds(stick.read_bytes().strip())


def test_a_command_that_hangs_is_ended_with_its_children(tmp_path):
    command = KeyCommand(("sh", "-c", f"sleep 60 & echo $! > {tmp_path}/pid; wait"))
    with pytest.raises(KeyMissingError, match="no answer"):
        read_source(command, tmp_path, 1)
    wait_until(lambda: has_ended(int((tmp_path / "pid").read_text())))


def test_a_program_that_cannot_be_loaded_is_not_waited_for(tmp_path):
    (program := tmp_path / "key.sh").write_text("#!/bin/sh\necho loaded\n")
    program.chmod(0o700)
    with program.open() as file:  # a lease holds up its loading, as an absent stick's mount does
        fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        release = threading.Timer(3, fcntl.fcntl, (file, fcntl.F_SETLEASE, fcntl.F_UNLCK))
        release.start()
        with pytest.raises(KeyMissingError, match="no answer"):
            read_source(KeyCommand((str(program),)), tmp_path, 0.2)
        assert not release.finished.is_set()
        release.cancel()
    program.unlink()
    with pytest.raises(KeyMissingError, match=r"cannot run .*key\.sh"):
        read_source(KeyCommand((str(program),)), tmp_path)


def test_the_command_runs_as_the_doors_user_even_for_root():
    with tempfile.TemporaryDirectory() as state:
        if os.getuid() == 0:
            os.chown(state, 65534, 65534)
        user = read_source(KeyCommand(("id", "-ru")), Path(state))
        assert int(user) == Path(state).stat().st_uid
