"""The released program, taken from the repository's history and run beside today's."""

import io
import os
import subprocess
import tarfile
import tomllib
from pathlib import Path

import pytest

from tests.rig.preloaded import Preloaded

COMMIT = "1c2755e"
_REPOSITORY = Path(__file__).parents[2]


class Release:
    """Called like `tests.program.facelatch`."""

    def __init__(self, folder):
        command = ["git", "archive", COMMIT, "edge", "calibration", "pyproject.toml"]
        archive = subprocess.run(command, cwd=_REPOSITORY, capture_output=True)
        if archive.returncode:
            pytest.skip(f"needs commit {COMMIT} in the clone")
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extraction_filter = getattr(tarfile, "data_filter", None)  # new in Python 3.11.4
            files.extractall(folder)
        self.folder = folder
        self._evaluate_annotation_early()
        self._declare_commands()
        # PYTHONPATH, so that its child processes are the released ones too.
        own = {"PYTHONPATH": str(folder), "FACELATCH_CACHE": str(folder / "cache")}
        self._program = Preloaded(("calibration.trainer", "edge.cli.main"), os.environ | own)

    def __call__(self, *arguments, **options):
        return self._program.run(*arguments, cwd=self.folder, **options)

    def close(self):
        self._program.close()

    def _evaluate_annotation_early(self):
        """It was written for Python 3.11. From 3.14, this field hides the module that its own
        annotation names, and no answer from the journal can be decoded. No file is affected."""
        messages = self.folder / "edge/commands/messages.py"
        source = messages.read_text().replace("list[entries.Entry]", "list[_Entry]")
        messages.write_text(source.replace("class Log(", "_Entry = entries.Entry\nclass Log("))

    def _declare_commands(self):
        """The trainer's commands are entry points, and today's may name other modules."""
        project = tomllib.loads((self.folder / "pyproject.toml").read_text())["project"]
        commands = project["entry-points"]["facelatch.commands"]
        metadata = self.folder / "facelatch-0.dist-info"
        metadata.mkdir()
        (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: facelatch\nVersion: 0\n")
        lines = (f"{name} = {place}\n" for name, place in commands.items())
        (metadata / "entry_points.txt").write_text("[facelatch.commands]\n" + "".join(lines))
