"""What a bundle holds."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edge.recognition.bundle.archive import Manifest, damaged, read_archive, write_archive
from edge.recognition.bundle.arrays import from_arrays, to_arrays
from edge.recognition.bundle.migration import from_version_1
from edge.recognition.scoring.matcher import Matcher


class Networks(NamedTuple):
    """As ONNX."""

    detector: bytes
    verifier: bytes | None = None
    liveness: bytes | None = None


@dataclass(frozen=True)
class Bundle:
    manifest: Manifest
    networks: Networks
    matcher: Matcher
    portraits: Mapping[str, list[list[bytes]]] = field(default_factory=dict)
    """Each person's JPEGs, file by file, if the trainer was asked for them."""


def save_bundle(bundle: Bundle, path: Path) -> None:
    members = {f"{name}.onnx": model for name, model in bundle.networks._asdict().items() if model}
    for name, array in to_arrays(bundle.matcher).items():
        encoded = io.BytesIO()
        np.save(encoded, array.astype(np.float32, copy=False))
        members[f"{name}.npy"] = encoded.getvalue()
    for row, person in enumerate(bundle.manifest.people):
        for number, jpegs in enumerate(bundle.portraits.get(person, ())):
            members |= {f"portraits/{row}/{number}/{n}.jpg": jpeg for n, jpeg in enumerate(jpegs)}
    write_archive(path, bundle.manifest, members)


def load_bundle(path: Path) -> Bundle:
    manifest, members = read_archive(path)
    try:
        arrays = {
            name.removesuffix(".npy"): np.load(io.BytesIO(data), allow_pickle=False)
            for name, data in members.items()
            if name.endswith(".npy")
        }
        for name, array in arrays.items():
            if not np.isfinite(array).all():
                raise ValueError(f"{name} holds a number that is not finite")
        networks = Networks(
            members["detector.onnx"], members.get("verifier.onnx"), members.get("liveness.onnx")
        )
        if manifest.format_version == 1:
            manifest, matcher = from_version_1(manifest, arrays)
        else:
            matcher = from_arrays(Matcher, arrays)
        matcher.check(len(manifest.people), with_network=networks.verifier is not None)
        portraits = _portraits(manifest, members)
    except KeyError as error:
        raise damaged(path, f"it lacks {error.args[0]}") from error
    except (ValueError, TypeError, IndexError, EOFError) as error:
        raise damaged(path, error) from error
    return Bundle(manifest, networks, matcher, portraits)


def _portraits(manifest: Manifest, members: dict[str, bytes]) -> dict[str, list[list[bytes]]]:
    found: dict[str, dict[str, list[bytes]]] = {}
    for name, jpeg in members.items():
        if name.startswith("portraits/"):
            _, row, file, _ = name.split("/")
            found.setdefault(manifest.people[int(row)], {}).setdefault(file, []).append(jpeg)
    return {person: list(files.values()) for person, files in found.items()}
