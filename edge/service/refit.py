"""Fitting a bundle to this door, in a process of its own: the control process loads no numpy."""

import subprocess
import sys
from pathlib import Path

import msgspec

from edge.system.errors import BundleError
from edge.system.paths_in_json import encode_path
from edge.system.settings.faces import FacePolicy

MAX_UPLOADED_FILES = 50
MAX_UPLOADED_BYTES = 300 << 20
_SECONDS = 900


class Newcomer(msgspec.Struct, frozen=True):
    name: str
    upload: Path
    """A zip of their photos and clips."""
    album: Path
    """To write."""


class Refit(msgspec.Struct, frozen=True):
    """Write `source` to `target`, once it has proved that it runs."""

    source: Path
    target: Path
    faces: FacePolicy
    without: frozenset[str]
    albums: dict[str, Path]
    """People to add from their portraits."""
    newcomer: Newcomer | None = None


class Refitted(msgspec.Struct, frozen=True):
    people: tuple[str, ...]
    portraits: int = 0
    """Of the newcomer, as is all below."""
    left_out: dict[str, str] = {}
    resembles: tuple[str, ...] = ()
    differs: bool = False
    """The face is unlike the one that it replaces."""


def refit(job: Refit) -> Refitted:
    try:
        done = subprocess.run(
            (sys.executable, "-P", "-m", "edge.service.face_worker"),
            input=msgspec.json.encode(job, enc_hook=encode_path),
            capture_output=True,
            timeout=_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise BundleError(f"bundle {job.source} was still loading after {_SECONDS} s.") from None
    if done.returncode:
        lines = done.stderr.decode(errors="replace").splitlines()
        raise BundleError(lines[-1] if lines else f"loading bundle {job.source} ended its process.")
    return msgspec.json.decode(done.stdout.splitlines()[-1], type=Refitted)
