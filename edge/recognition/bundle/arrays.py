"""Nested records of arrays, to and from flat names such as `encoder.projection.left`."""

from collections.abc import Mapping
from dataclasses import is_dataclass
from typing import Any, TypeVar, get_type_hints

import numpy as np
from numpy.typing import NDArray

Record = TypeVar("Record")


def to_arrays(record: object, prefix: str = "") -> dict[str, NDArray[Any]]:
    arrays: dict[str, NDArray[Any]] = {}
    for name, kind in get_type_hints(type(record)).items():
        value = getattr(record, name)
        arrays |= (
            to_arrays(value, f"{prefix}{name}.")
            if _is_record(kind)
            else {prefix + name: np.asarray(value)}
        )
    return arrays


def from_arrays(kind: type[Record], arrays: Mapping[str, NDArray[Any]], prefix: str = "") -> Record:
    fields = {
        name: from_arrays(part, arrays, f"{prefix}{name}.")
        if _is_record(part)
        else _as(part, arrays[prefix + name])
        for name, part in get_type_hints(kind).items()
    }
    return kind(**fields)


def _as(kind: Any, array: NDArray[Any]) -> Any:
    return kind(array.item()) if kind in (bool, int, float, str) else array


def _is_record(kind: object) -> bool:
    return is_dataclass(kind) or hasattr(kind, "_fields")
