"""`facelatch identify`."""

import json
import logging
from pathlib import Path
from typing import Annotated

import typer

from edge.domain.verdict import Reason, Verdict
from edge.system.errors import UnreadableError
from edge.system.settings.faces import FacePolicy, Liveness
from edge.system.text import printable

log = logging.getLogger(__name__)

_TEXTURE_ALONE = "a photo is checked by texture alone, and the door also checks depth"


def identify(
    bundle: Annotated[Path, typer.Argument(metavar="BUNDLE", help="From `facelatch train`.")],
    paths: Annotated[
        list[str], typer.Argument(metavar="PATH...", help="Photos, clips, or folders of them.")
    ],
    no_liveness: Annotated[
        bool, typer.Option("--no-liveness", help="Judge who it is, live or not.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object per file.")] = False,
) -> None:
    """Say what the door would decide for each file. Touches no pin."""
    from edge.recognition.bundle.contents import load_bundle
    from edge.recognition.camera.files import read_frames
    from edge.recognition.camera.folders import expand
    from edge.recognition.visit.judge import Judge
    from edge.recognition.visit.replay import decide, gets_texture_alone, peek
    from edge.system.side_by_side import on_other_cores

    sources = [source for path in paths for source in expand(path)]
    policy = FacePolicy(liveness=Liveness.OFF if no_liveness else None)
    judge = Judge(load_bundle(bundle), policy, on_other_cores())
    failed = False
    for source in sources:
        note = None
        try:
            is_photo, frames = peek(read_frames(Path(source)))
            note = _TEXTURE_ALONE if gets_texture_alone(judge, is_photo=is_photo) else None
            verdict = decide(judge, frames)
        except UnreadableError as error:
            log.error("%s: %s", printable(source), error)
            verdict = Verdict(Reason.UNREADABLE, 0)
            failed |= source in paths  # a folder may well hold other things too
        print((_as_json if as_json else _as_text)(source, verdict, note), flush=True)
    if failed:
        raise typer.Exit(1)


def _as_json(source: str, verdict: Verdict, note: str | None) -> str:
    return json.dumps(
        {
            "source": source,
            "decision": "open" if verdict.person else "deny",
            "person": verdict.person,
            "nearest": verdict.nearest,
            "score": verdict.score,
            "reason": verdict.reason,
        }
        | ({"note": note} if note else {})
    )


def _as_text(source: str, verdict: Verdict, note: str | None) -> str:
    end = f"; {note}" if note else ""
    if verdict.person:
        return printable(f"{source}: open for {verdict.person} (score {verdict.score}){end}")
    nearest = f" (nearest {verdict.nearest}, score {verdict.score})" if verdict.nearest else ""
    return printable(f"{source}: deny, {verdict.reason}{nearest}{end}")
