"""Doing a slow thing once for many tests."""

import os
import pickle

import pytest
from filelock import FileLock


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """`once(name, make)` gives `make(a new folder)`, which only one of a run's workers calls.

    All workers then share those files, so a test that changes one needs a copy.
    """
    common = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        common = common.parent

    def once(name, make):
        result = common / f"{name}.pickle"
        with FileLock(common / f"{name}.lock"):
            if not result.exists():
                result.write_bytes(pickle.dumps(make(tmp_path_factory.mktemp(name))))
            return pickle.loads(result.read_bytes())

    return once
