"""Running `facelatch` as a user does."""

import json
import shutil
import subprocess
import sys


def facelatch(*arguments, **options):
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
