"""The client's half of a backup and of a restore. The daemon never sees the passphrase."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, cast

from edge.interfaces.client.connection import Client
from edge.interfaces.client.piping import piped
from edge.service.messages.imports import Restore, Restored, WriteBackup
from edge.store.encryption import check_passphrase, encrypt_stream


@dataclass
class _DoorOutput:
    """If the door fails, this raises where the pipe ends. Half a backup must not be sealed."""

    pipe: IO[bytes]
    answer: Future[str | None]

    def read(self, size: int) -> bytes:
        if len(data := self.pipe.read(size)) < size:
            self.answer.result()
        return data


def make_backup(
    door: Client, passphrase: str, warn: Callable[[str], object]
) -> Generator[bytes, None, None]:
    """The encrypted file, in pieces. `warn` is told what it lacks, if anything."""
    check_passphrase(passphrase)
    with piped(door, WriteBackup(), str | None, outgoing=False) as (pipe, answer):
        yield from encrypt_stream(cast(IO[bytes], _DoorOutput(pipe, answer)), passphrase)
    if lacking := answer.result():
        warn(lacking)


def restore_backup(door: Client, plain: Iterable[bytes], request: Restore) -> Restored:
    """If `plain` raises, the door gets a zip without its end, and refuses it."""
    rest = iter(plain)
    first = next(rest, b"")  # a wrong passphrase shows before the door is touched
    with (
        suppress(BrokenPipeError),  # the door has refused, and its answer says why
        piped(door, request, Restored, outgoing=True) as (pipe, answer),
    ):
        pipe.write(first)
        pipe.writelines(rest)
    restored: Restored = answer.result()
    return restored
