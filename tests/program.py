"""Running `facelatch` as a user does."""

import json
import os
import shutil
import subprocess
import sys
import threading
from contextlib import closing, contextmanager

from edge.interfaces.cli.main import _COMMANDS
from tests.rig.preloaded import Preloaded

_SLOW_IMPORTS = (
    "calibration.forecast",
    "calibration.trainer",
    "calibration.cli",
    "calibration.methods_cli",
    "edge.control.daemon",
    "edge.interfaces.cli.main",
    *(place.partition(":")[0] for place in _COMMANDS.values()),
    "edge.interfaces.client.offline",
    "filelock",
    # Typer loads these as it parses.
    "pydantic.type_adapter",
    "pydantic.types",
)
_preloaded = _usual_environment = None


@contextmanager
def preloading():
    """Meanwhile `facelatch` forks a process that has done the imports, where it can."""
    global _preloaded, _usual_environment
    _usual_environment = _environment()
    with closing(Preloaded(_SLOW_IMPORTS, _usual_environment)) as _preloaded:
        yield _preloaded
    _preloaded = _usual_environment = None


def _environment():
    return {key: value for key, value in os.environ.items() if key != "PYTEST_CURRENT_TEST"}


def facelatch(*arguments, **options):
    """Takes the options of `subprocess.run`.

    A new interpreter starts for any but `input` and `cwd`, after a change to the environment, and
    for a call from another thread.
    """
    is_usual = options.keys() <= {"input", "cwd"} and _environment() == _usual_environment
    if is_usual and threading.current_thread() is threading.main_thread():
        return _preloaded.run(*arguments, **options)
    command = [sys.executable, "-m", "edge", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=200, **options)


def lay_out(folder, people):
    """Copy each person's files into PHOTOS/<person>/."""
    for person, files in people.items():
        (folder / "photos" / person).mkdir(parents=True)
        for number, file in enumerate(files):
            shutil.copyfile(file, folder / "photos" / person / f"{number}-{file.name}")
    return folder / "photos"


def train(folder, people, models, *options):
    bundle = folder / "door.bundle"
    result = facelatch("train", lay_out(folder, people), "-o", bundle, "--models", models, *options)
    assert result.returncode == 0, result.stderr
    return bundle


def identify(bundle, *arguments):
    result = facelatch("identify", bundle, *arguments, "--json")
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def the_error(result):
    """A user's mistake ends in one line, a non-zero exit and no traceback."""
    assert result.returncode != 0
    assert "Traceback" not in result.stderr
    assert result.stderr.splitlines()[-1].startswith("facelatch: ")
    return result.stderr.splitlines()[-1]
