"""The client's half of a backup and of a restore. The daemon never sees the passphrase."""

from contextlib import suppress

from edge.interfaces.client.connection import Client
from edge.interfaces.client.piping import piped
from edge.service.messages.imports import Restore, Restored, WriteBackup
from edge.store.encryption import check_passphrase, encrypt


def make_backup(door: Client, passphrase: str) -> tuple[bytes, str | None]:
    """The encrypted file, and what it lacks, if anything."""
    check_passphrase(passphrase)
    with piped(door, WriteBackup(), str | None, outgoing=False) as (pipe, answer):
        plain = pipe.read()
    lacking: str | None = answer.result()
    return encrypt(plain, passphrase), lacking


def restore_backup(door: Client, plain: bytes, request: Restore) -> Restored:
    with (
        suppress(BrokenPipeError),  # the door has refused, and its answer says why
        piped(door, request, Restored, outgoing=True) as (pipe, answer),
    ):
        pipe.write(plain)
    restored: Restored = answer.result()
    return restored
