"""A smart lock in place of a relay: its broker and its topic. Its bolt is never moved."""

from collections.abc import Callable
from typing import Any

from edge.interfaces.setup.asking import ask, ask_unseen, choose, say, yes
from edge.interfaces.setup.job import Job
from edge.system.errors import FacelatchError
from edge.system.settings.smart_lock import PRESETS


def choose_smart_lock(job: Job) -> None:
    say("The lock must open by hand from inside: the way out cannot depend on a network.")
    draft = job.draft
    if draft.table("relay"):
        if not yes("This door has a relay. Is that disconnected for good?", default=False):
            raise FacelatchError("a door has a relay or a smart lock, so nothing was saved.")
        draft.remove("relay")
    is_kept = bool(draft.table("smart_lock")) and not yes("Change its settings?", default=False)
    while True:
        if not is_kept:
            _choose_broker(job)
            _choose_topic(job)
        if _answers(job) or yes("Keep these settings all the same?", default=False):
            return
        is_kept = False


def _choose_broker(job: Job) -> None:
    draft, was = job.draft, job.draft.table("mqtt")

    def ask_for(key: str, question: str, default: object, parse: Callable[[str], Any]) -> None:
        def accept(answer: str) -> dict[str, Any]:
            draft.check("mqtt", values := {key: parse(answer)})
            return values

        draft.set("mqtt", ask(question, accept, was.get(key, default)))

    ask_for("host", "The MQTT broker's name or address", None, str)
    ask_for("port", "Its port", 8883 if was.get("tls") else 1883, _port)
    user = ask("The door's user name there, or none", str, was.get("username", "none"))
    password = None
    if user != "none":
        password = ask_unseen("Its password, or Enter to keep it") or was.get("password")
    draft.set("mqtt", {"username": None if user == "none" else user, "password": password})


def _port(answer: str) -> int:
    if not (answer.isdecimal() and len(answer) <= 5 and 0 < int(answer) < 1 << 16):
        raise FacelatchError("give a number from 1 to 65535.")
    return int(answer)


def _choose_topic(job: Job) -> None:
    was = job.draft.table("smart_lock")
    if was and "preset" not in was:
        say("The lock's own topics and payloads are kept. Change them in door.toml.")
        return
    say("For a lock behind any other bridge, see: facelatch manual smart-lock")
    preset = choose("The lock's bridge", PRESETS, was.get("preset"))

    def accept(answer: str) -> dict[str, str]:
        job.draft.check("smart_lock", values := {"preset": preset, "topic": answer})
        return values

    job.draft.set("smart_lock", ask("The lock's topic", accept, was.get("topic")))


def _answers(job: Job) -> bool:
    from edge.interfaces.smart_lock.trial import read_bolt  # loads paho

    config = job.draft.config
    if not (config.mqtt and config.smart_lock):
        return False
    try:
        state = read_bolt(config.mqtt, config.smart_lock, job.places.config.parent)
    except FacelatchError as error:
        say(f"  {error}")
        return False
    say(f"  The lock says that it is {state}. Once the door runs, try: facelatch unlock")
    return True
