"""The bundle of no one, for a door that has none."""

import subprocess
import tempfile
from functools import partial
from pathlib import Path

from edge.interfaces.client.connection import Client
from edge.interfaces.setup.asking import say, yes
from edge.interfaces.setup.job import Job
from edge.service.messages.imports import Install, Installed
from edge.system.places import Places
from edge.system.processes import module_command


def offer_starter(job: Job) -> None:
    if job.places.bundle.exists():
        return
    say("No bundle is installed. With a bundle of no one, you add everyone at the door.")
    if job.models:
        say(f"It is made from the networks in {job.models}.")
    else:
        say("Making it downloads three face networks, 5 MB in all. Nothing is sent.")
    question = "Make one now?"
    # Enter alone starts no download for an owner who has no page to add people on.
    default = bool(job.models or job.draft.config.web)
    while yes(question, default):
        folder = job.leftovers.enter_context(tempfile.TemporaryDirectory())
        if _make(bundle := Path(folder, "starter.bundle"), job):
            job.afterwards.append(partial(_install, job.places, bundle))
            return
        question, default = "That failed. Try again?", False
    say("Later: facelatch install BUNDLE, or upload one on the page.")


def _make(bundle: Path, job: Job) -> bool:
    """In a process of its own, because the door never imports the trainer."""
    command = [*module_command("edge"), "starter", "--output", str(bundle)]
    if job.models:
        command += ["--models", str(job.models)]
    if liveness := job.draft.config.faces.liveness:
        command += ["--liveness", liveness]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    return done.returncode == 0


def _install(places: Places, bundle: Path) -> None:
    with bundle.open("rb") as file:
        Client(places, through="setup").ask(Install(bundle.name), Installed, file)
    say("The bundle of no one is installed.")
