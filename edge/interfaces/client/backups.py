"""The client's half of a backup and of a restore. The daemon never sees the passphrase."""

from contextlib import suppress
from typing import IO

from edge.interfaces.client.connection import Client
from edge.interfaces.client.piping import piped
from edge.service.messages import Restore, Restored, WriteBackup
from edge.store.encryption import check_passphrase, seal, unseal


def write_backup(door: Client, passphrase: str, file: IO[bytes]) -> str | None:
    """Returns what the backup lacks, if anything. If this raises, what was written is useless."""
    check_passphrase(passphrase)
    with piped(door, WriteBackup(), str | None, outgoing=False) as (pipe, answer):
        file.writelines(seal(pipe, passphrase))
    lacking: str | None = answer.result()
    return lacking


def restore_backup(door: Client, passphrase: str, file: IO[bytes], *, confirmed: bool) -> Restored:
    # Checked whole first, so that the door never starts on a backup that turns out to be damaged.
    file.seek(0)
    for _ in unseal(file, passphrase):
        pass
    file.seek(0)
    with (
        suppress(BrokenPipeError),  # the door has refused, and its answer says why
        piped(door, Restore(confirmed), Restored, outgoing=True) as (pipe, answer),
    ):
        pipe.writelines(unseal(file, passphrase))
    restored: Restored = answer.result()
    return restored
