"""The backup's encryption. test_commands.py opens a whole backup with pyrage."""

import io
import os
import tracemalloc

import pyrage
import pytest

from edge.domain.errors import NotABackupError
from edge.store import encryption
from edge.store.encryption import decrypt, decrypt_stream, encrypt, encrypt_stream
from edge.system.errors import FacelatchError

PASSPHRASE = "correct horse"
CHUNK = 1 << 16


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
