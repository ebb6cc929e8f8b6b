"""Choosing how the door tells a face from a picture of one."""

from edge.interfaces.setup.asking import choose, say, yes
from edge.interfaces.setup.job import Job
from edge.system.settings.faces import Liveness

_KEEP = "keep"
_MODES = {
    Liveness.BOTH: "the face must look like skin, and show depth as it moves. The safest",
    Liveness.TURN: "depth alone. A video on a phone passes",
    Liveness.PASSIVE: "texture alone. Opens at a glance, and often for a photo too",
}


def choose_liveness(job: Job) -> None:
    say("How should the door tell a face from a picture of one?")
    for mode, meaning in _MODES.items():
        say(f"{mode}: {meaning}.")
    present = job.draft.config.faces.liveness
    if present is None and not job.draft.original.has_lock:
        answer = choose("Liveness", tuple(_MODES), Liveness.BOTH)
    else:
        say(f"It is now {present or 'as the bundle says, which by default is both'}.")
        answer = choose("Liveness", (*_MODES, _KEEP), _KEEP)
    if answer != _KEEP:
        job.draft.set("faces", {"liveness": str(answer)})
    _ask_infrared(job)


def _ask_infrared(job: Job) -> None:
    say("A grey picture is refused, unless the camera turns infrared in the dark. At night the")
    say("door then asks visitors to hold still, and to turn their head when it beeps.")
    present = job.draft.config.camera.infrared
    if (answer := yes("Does the camera turn infrared in the dark?", present)) != present:
        job.draft.set("camera", {"infrared": answer})
