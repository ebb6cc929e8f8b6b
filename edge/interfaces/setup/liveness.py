"""Choosing how the door tells a face from a picture of one."""

from edge.interfaces.setup.asking import choose, say
from edge.interfaces.setup.job import Job
from edge.system.settings.faces import Liveness

_KEEP = "keep"
_MODES = {
    Liveness.BOTH: "visitors turn their head, and must look real. The safest; needs colour",
    Liveness.TURN: "the head turn alone, for infrared cameras. A video on a phone passes",
    Liveness.PASSIVE: "opens at a glance, and often for a printed photo too",
}


def choose_liveness(job: Job) -> None:
    say("How should the door tell a face from a picture of one?")
    for mode, meaning in _MODES.items():
        say(f"{mode}: {meaning}.")
    present = job.draft.config.faces.liveness
    if present is None and job.draft.original.relay.pin is None:
        answer = choose("Liveness", tuple(_MODES), Liveness.BOTH)
    else:
        say(f"It is now {present or 'as the bundle says'}.")
        answer = choose("Liveness", (*_MODES, _KEEP), _KEEP)
    if answer != _KEEP:
        job.draft.set("faces", {"liveness": str(answer)})
