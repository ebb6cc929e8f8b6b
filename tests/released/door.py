"""A door that is worked only through the command line, so either program can stand behind it."""

import json
import shutil

from tests.program import facelatch

PASSPHRASE = "correct horse battery"


class Door:
    def __init__(self, state, program=facelatch):
        self.state = state
        self._program = program

    def __call__(self, *arguments, typed=""):
        result = self._program(*arguments, "--state", self.state, input=typed)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def upgraded(self, state):
        """A copy of its files, under today's program."""
        return Door(shutil.copytree(self.state, state))

    def lines(self, *arguments):
        return [json.loads(line) for line in self(*arguments, "--json").splitlines()]

    def people(self):
        return {person["name"]: person for person in self.lines("people", "list")}

    def add(self, name, photos, *options):
        given = [word for photo in photos for word in ("--photos", photo)]
        self("people", "add", name, "--consent", "form signed", *given, *options)

    def visit(self, photo):
        """The running door's decision on one photo: "unlock" and who, or "deny" and why."""
        events = self.lines("run", "--mock-gpio", "--camera", photo)
        [decision] = [event for event in events if event["event"] in ("unlock", "deny")]
        return decision["event"], decision["person" if decision["event"] == "unlock" else "reason"]

    def portraits(self, folder):
        """Exports them to a new folder, and returns each file's bytes."""
        self("people", "export", folder)
        return {str(file.relative_to(folder)): file.read_bytes() for file in folder.glob("*/*")}

    def snapshot(self, entry, file):
        self("log", "--picture", entry["id"], file)
        return file.read_bytes()
