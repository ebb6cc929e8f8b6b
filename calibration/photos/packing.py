"""Measured faces as bytes, exactly. Unlike a pickle, they can hold nothing but data."""

import os
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

Record = TypeVar("Record")


def pack(record: object) -> bytes:
    return msgspec.msgpack.encode(record, enc_hook=_plain)


def unpack(data: bytes, kind: type[Record]) -> Record:
    return msgspec.msgpack.decode(data, type=kind, dec_hook=_rebuilt)


def _plain(value: Any) -> Any:
    if isinstance(value, Path):
        return os.fsencode(value)
    if isinstance(value, np.generic):
        return value.item()
    return value.dtype.str, value.shape, value.tobytes()


def _rebuilt(kind: type, plain: Any) -> Any:
    if kind is Path:
        return Path(os.fsdecode(plain))
    number, shape, data = plain
    return np.frombuffer(data, number).reshape(shape)
