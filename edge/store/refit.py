"""Fitting a bundle to this door, in a process of its own: the control process loads no numpy."""

import os
import subprocess
import sys
from pathlib import Path

import msgspec

from edge.errors import BundleError, FacelatchError
from edge.visit.policy import FacePolicy

_SECONDS = 600


class _Job(msgspec.Struct, frozen=True):
    source: bytes
    target: bytes
    without: frozenset[str]
    faces: FacePolicy


def refit(source: Path, target: Path, without: frozenset[str], faces: FacePolicy) -> None:
    """Write `source` to `target`, less some people, once it has proved that it runs."""
    job = _Job(os.fsencode(source), os.fsencode(target), without, faces)
    try:
        done = subprocess.run(
            (sys.executable, "-P", "-m", __name__),
            input=msgspec.json.encode(job),
            capture_output=True,
            timeout=_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise BundleError(f"bundle {source} was still loading after {_SECONDS} s.") from None
    if done.returncode:
        lines = done.stderr.decode(errors="replace").splitlines()
        raise BundleError(lines[-1] if lines else f"loading bundle {source} ended its process.")


def _refit(job: _Job) -> None:
    from edge.bundle.contents import load_bundle, save_bundle
    from edge.bundle.household import without
    from edge.visit.judge import Judge

    source = Path(os.fsdecode(job.source))
    bundle = without(load_bundle(source), job.without)
    Judge(bundle, job.faces).rehearse()
    save_bundle(bundle, Path(os.fsdecode(job.target)))


if __name__ == "__main__":
    try:
        _refit(msgspec.json.decode(sys.stdin.buffer.read(), type=_Job))
    except (FacelatchError, OSError) as error:
        sys.exit(str(error))
