"""Small labelled folders, and the commands run in this process, which saves the imports."""

import json

import cv2
import numpy as np
from typer.testing import CliRunner

from edge.interfaces.cli.main import build_app


def make_folder(folder, counts, shape=(20, 16)):
    random = np.random.default_rng(0)
    for person, count in enumerate(counts):
        (folder / f"p{person}").mkdir(parents=True)
        look = cv2.resize(random.uniform(30, 220, (5, 4)), shape[::-1])
        for number in range(count):
            picture = (look + random.normal(0, 3, shape)).astype(np.uint8)
            cv2.imwrite(str(folder / f"p{person}" / f"{number:02}.png"), picture)
    return folder


def run(*arguments):
    return CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)


def records(*arguments):
    result = run(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]
