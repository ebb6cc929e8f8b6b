"""The client's half of a backup and of a restore. The daemon never sees the passphrase."""

import os
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import IO, Any

from edge.commands.client import Client
from edge.commands.messages import Request, Restore, Restored, WriteBackup
from edge.store.sealing import check_passphrase, seal, unseal


def write_backup(door: Client, passphrase: str, file: IO[bytes]) -> str | None:
    """Returns what the backup lacks, if anything. If this raises, what was written is useless."""
    check_passphrase(passphrase)
    with _piped(door, WriteBackup(), str | None, outgoing=False) as (pipe, answer):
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
        _piped(door, Restore(confirmed), Restored, outgoing=True) as (pipe, answer),
    ):
        pipe.writelines(unseal(file, passphrase))
    restored: Restored = answer.result()
    return restored


@contextmanager
def _piped(
    door: Client, request: Request, kind: Any, *, outgoing: bool
) -> Iterator[tuple[IO[bytes], Future[Any]]]:
    reading, writing = os.pipe()
    ends: list[IO[bytes]] = [os.fdopen(reading, "rb"), os.fdopen(writing, "wb")]
    theirs, ours = ends if outgoing else ends[::-1]

    def ask() -> Any:
        with theirs:
            return door.ask(request, kind, theirs)

    with ThreadPoolExecutor(1) as thread, ours:
        yield ours, thread.submit(ask)
