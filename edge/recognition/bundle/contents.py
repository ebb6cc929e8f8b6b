"""What a bundle holds."""

import io
from dataclasses import dataclass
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


def save_bundle(bundle: Bundle, path: Path) -> None:
    members = {f"{name}.onnx": model for name, model in bundle.networks._asdict().items() if model}
    for name, array in to_arrays(bundle.matcher).items():
        encoded = io.BytesIO()
        np.save(encoded, array.astype(np.float32, copy=False))
        members[f"{name}.npy"] = encoded.getvalue()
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
    except KeyError as error:
        raise damaged(path, f"it lacks {error.args[0]}") from error
    except (ValueError, TypeError, IndexError, EOFError) as error:
        raise damaged(path, error) from error
    return Bundle(manifest, networks, matcher)
