"""The backup's encryption. test_commands.py opens a whole backup with pyrage."""

import io
import os
import tracemalloc

import pyrage
import pytest

from edge.domain.errors import NotABackupError
from edge.interfaces.client.backups import make_backup
from edge.interfaces.client.connection import Client
from edge.service import backups
from edge.store import encryption
from edge.store.encryption import decrypt_stream, encrypt_stream
from edge.system.errors import FacelatchError
from edge.system.places import Places
from tests.service.test_commands import Owner

PASSPHRASE = "correct horse"
CHUNK = 1 << 16


def encrypt(plain, passphrase):
    return b"".join(encrypt_stream(io.BytesIO(plain), passphrase))


def decrypt(file, passphrase):
    return b"".join(decrypt_stream(file, passphrase))


@pytest.fixture
def cheap(monkeypatch):
    monkeypatch.setattr(encryption, "_WORK_FACTOR", 10)


@pytest.mark.parametrize("size", [0, 1, CHUNK - 1, CHUNK, CHUNK + 1, 3 * CHUNK])
def test_another_implementation_of_age_reads_every_length(cheap, size):
    plain = os.urandom(size)
    sealed = encrypt(plain, PASSPHRASE)
    assert pyrage.passphrase.decrypt(sealed, PASSPHRASE) == plain
    assert decrypt(io.BytesIO(sealed), PASSPHRASE) == plain


def test_the_passphrase_takes_64_mb_on_any_machine():
    assert encrypt(b"", PASSPHRASE).splitlines()[1].endswith(b" 16")


def test_any_damage_is_refused(cheap):
    sealed = encrypt(bytes(3 * CHUNK), PASSPHRASE)
    step = CHUNK + 16
    head = len(sealed) - 3 * step
    flipped = [sealed[:at] + bytes([sealed[at] ^ 1]) + sealed[at + 1 :] for at in range(head + 1)]
    cut = [sealed[:size] for size in (0, 40, head - 1, head, head + step, -step, -1)]
    reordered = sealed[:head] + sealed[head + step : -step] + sealed[head : head + step]
    for damaged in (*flipped, *cut, reordered + sealed[-step:], sealed + b"x"):
        with pytest.raises(FacelatchError, match=r"damaged|no backup"):
            decrypt(io.BytesIO(damaged), PASSPHRASE)


def test_a_wrong_file_or_passphrase_is_refused_from_the_header(cheap):
    sealed = encrypt(bytes(9 * CHUNK), PASSPHRASE)
    for data, passphrase, error, words in (
        (bytes(9 * CHUNK), PASSPHRASE, NotABackupError, "no backup"),
        (sealed, "another horse", FacelatchError, "passphrase is wrong"),
        (sealed.replace(b" 10\n", b" 30\n", 1), PASSPHRASE, FacelatchError, "too much memory"),
    ):
        with pytest.raises(error, match=words):
            decrypt(file := io.BytesIO(data), passphrase)
        assert file.tell() < 1000


def test_a_stream_is_never_held_whole(cheap, tmp_path):
    plain = io.BytesIO(bytes(200 * CHUNK))
    tracemalloc.start()
    try:
        with (tmp_path / "sealed").open("w+b") as file:
            file.writelines(encrypt_stream(plain, PASSPHRASE))
            assert sum(map(len, decrypt_stream(file, PASSPHRASE))) == 200 * CHUNK
        assert tracemalloc.get_traced_memory()[1] < 20 * CHUNK
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("written", [0, 3 * CHUNK + 5])
def test_a_backup_that_fails_is_never_sealed(cheap, tmp_path, monkeypatch, written):
    def fail(file, *_):
        file.write(bytes(written))
        raise FacelatchError("the faces changed")

    monkeypatch.setattr(backups, "write_backup", fail)
    Owner(tmp_path)("people", "add", "Ann")
    sent = io.BytesIO()
    with pytest.raises(FacelatchError, match="faces changed"):
        sent.writelines(make_backup(Client(Places.of(tmp_path)), PASSPHRASE, print))
    assert bool(sent.tell()) == bool(written)
    with pytest.raises(FacelatchError, match=r"damaged|no backup"):
        decrypt(sent, PASSPHRASE)


def test_a_backup_that_is_damaged_near_its_end_restores_nothing(cheap, tmp_path, monkeypatch):
    monkeypatch.setattr(encryption, "_CHUNK", 100)
    old, new, file = Owner(tmp_path / "old"), Owner(tmp_path / "new"), tmp_path / "backup"
    old.state.mkdir()
    new.state.mkdir()
    old("people", "add", "Ann")
    old("backup", file, typed=PASSPHRASE)
    file.write_bytes(file.read_bytes()[:-1])
    with pytest.raises(FacelatchError, match="damaged"):
        new("restore", file, "--yes", typed=PASSPHRASE)
    assert new.people() == {}
    with pytest.raises(FacelatchError, match="passphrase is wrong"):
        Owner(tmp_path / "none")("restore", file, "--yes", typed="another horse")
    assert not (tmp_path / "none").exists()
