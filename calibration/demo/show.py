"""The demo, from training to the last visitor."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from calibration.demo.film import porch, write_film
from calibration.demo.sheet import Panel, write_sheet
from calibration.demo.supplies import FACES_CREDIT, copy_models, sample_faces
from calibration.destination import check_destination
from calibration.inputs import gather_inputs
from calibration.networks.sources import VERIFIERS, ModelStore
from calibration.photos.album import Album
from calibration.settings import Settings
from calibration.trainer import train_bundle
from edge.recognition.arrays import Pixels
from edge.recognition.bundle.contents import save_bundle
from edge.system.errors import FacelatchError
from edge.system.settings.faces import Liveness

_RESIDENTS = 3
_PHOTOS_EACH = 5
_STAY, _PAUSE = 1.0, 1.8  # the pause outlasts a track, so that each visit has ended
_PULSE = 1
_NOTICE = "Liveness is off, because these visitors are photographs."


class _Visitor(NamedTuple):
    label: str
    frame: Pixels


def run_demo(picture: Path, models: Path | None) -> None:
    check_destination(picture)
    faces = list(sample_faces().items())
    residents, strangers = faces[:_RESIDENTS], faces[_RESIDENTS : 2 * _RESIDENTS]
    visitors = [
        _Visitor(f"{name}, {kind}", porch(photos[-1]))
        for pair in zip(residents, strangers, strict=True)
        for (name, photos), kind in zip(pair, ("a resident", "a stranger"), strict=True)
    ]
    print(f"{_NOTICE} This bundle can never drive real pins.\n{FACES_CREDIT}.", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        album = Album({name: photos[:_PHOTOS_EACH] for name, photos in residents})
        _train(album, folder, models)
        print(f"Trained on {', '.join(album.files)}. Each visits with a photo not seen before.\n")
        shots = [shot for v in visitors for shot in ((v.frame, _STAY), (porch(None), _PAUSE))]
        write_film(folder / "visits.avi", shots)
        panels = _narrate(visitors, _daemon_events(folder))
    write_sheet(picture, panels, f"{_NOTICE} {FACES_CREDIT}.")
    print(f"\nThe visits are pictured in {picture}.")


def _train(album: Album, folder: Path, models: Path | None) -> None:
    copy_models(folder)
    verifier, store = "intel", ModelStore(models)
    try:
        for part in VERIFIERS[verifier].parts:
            (folder / part.file).write_bytes(store.content(VERIFIERS[verifier], part))
    except FacelatchError:
        print(
            "The default face network, Intel's, is not to be had here. Using dlib's in its place."
        )
        verifier = "dlib"
    inputs = gather_inputs(Settings(folder, Liveness.OFF, verifier=verifier), len(album.files))
    save_bundle(train_bundle(album, inputs, demo=True), folder / "demo.bundle")


def _daemon_events(folder: Path) -> Iterator[dict[str, Any]]:
    (folder / "door.toml").write_text(f"[relay]\npulse_seconds = {_PULSE}\n")
    command = [sys.executable, "-m", "edge", "run", "demo.bundle", "--camera", "visits.avi"]
    command += ["--config", "door.toml", "--state", "state", "--mock-gpio", "--json"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as daemon:
        yield from map(json.loads, daemon.stdout or ())
    if daemon.returncode:
        raise FacelatchError("the daemon stopped early; its message is above.")


def _narrate(visitors: list[_Visitor], events: Iterator[dict[str, Any]]) -> list[Panel]:
    panels = [Panel(v.frame, None, v.label, "not seen, relay off", False) for v in visitors]
    began = 0.0
    for event in events:
        if event["event"] == "ready":
            began = event["time"]
        if event["event"] not in ("unlock", "lock", "deny"):
            continue
        clock = event["time"] - began
        # An opening comes as a visit begins, and a refusal as it ends.
        lag = {"unlock": 0, "lock": _PULSE, "deny": _STAY + _PAUSE / 2}[event["event"]]
        index = min(max(round((clock - lag) / (_STAY + _PAUSE)), 0), len(visitors) - 1)
        outcome = f"{_describe(event)}, relay {event['relay']}"
        print(f"{clock:5.1f} s  {visitors[index].label:16} {outcome}", flush=True)
        if "box" in event:
            opened = event["event"] == "unlock"
            panels[index] = panels[index]._replace(box=event["box"], outcome=outcome, opened=opened)
    return panels


def _describe(event: dict[str, Any]) -> str:
    if event["event"] == "lock":
        return "locked again"
    verdict = (
        f"open for {event['person']}"
        if event["event"] == "unlock"
        else f"denied: {event['reason']}"
    )
    return f"{verdict} (score {event['score']})"
