"""A journal entry, as an owner reads it. What has no wording here is shown as it is stored."""

import getpass
from collections.abc import Callable
from typing import Literal, NamedTuple

from edge.domain import events
from edge.domain.door.alarms import Trouble
from edge.domain.door.gate import AMBIGUOUS, STALE
from edge.domain.door.lingering import JUST_LEFT
from edge.domain.names import FORGOTTEN
from edge.domain.people import CLOCK_UNKNOWN, USED_UP, AuthMode
from edge.domain.rules import UNKNOWN_PERSON, Mode
from edge.domain.verdict import Check, Reason
from edge.interfaces.time_wording import date_in_words, hours_in_words
from edge.store.entries import Entry

Tone = Literal["", "ok", "warn", "bad"]


class Wording(NamedTuple):
    lead: str
    """The headline, up to the person's name."""
    person: str | None = None
    detail: str = ""
    tone: Tone = ""
    technical: str = ""
    """The door's own report, which may name files, settings and commands."""

    @property
    def headline(self) -> str:
        return f"{self.lead} {self.person}" if self.person else self.lead

    def __str__(self) -> str:
        return f"{self.headline}. {self.detail}".rstrip()


WAYS_IN: dict[str, str] = {
    "face": "face",
    "card": "card",
    "pin": "PIN",
    AuthMode.CARD_OR_PIN: "card or PIN",
    AuthMode.FACE_AND_CARD: "face and card",
    AuthMode.FACE_AND_PIN: "face and PIN",
    AuthMode.ANY: "face, card or PIN",
}
_REFUSALS: dict[str, str] = {
    Reason.NO_MATCH: "Face not recognised",
    Reason.SPOOF: "Looked like a photo or a screen",
    Reason.NO_COLOUR: "The picture has no colour, so a fake could not be ruled out",
    Reason.TURN_HEAD: "Did not move enough to rule out a photo",
    Reason.HOLD_STILL: "Moved too much",
    Reason.MISSED_PROMPT: "Did not follow the prompt",
    Reason.ALREADY_OPENED: "Already let in on this visit",
    Reason.TOO_FAR: "Too far from the camera",
    Reason.TOO_NEAR: "Too near the camera",
    Reason.OUTSIDE_ZONE: "Not standing at the door",
    Reason.TURNED_AWAY: "Not facing the camera",
    Reason.COVERED: "Face covered",
    Reason.UPTURNED: "Face not upright",
    Reason.TOO_BRIEF: "Left too soon to be recognised",
    Reason.UNREADABLE: "The picture could not be read",
    Mode.LOCKDOWN: "Door in lockdown",
    STALE: "The door took too long to decide",
    AMBIGUOUS: "That number is one person's card and another's PIN",
    JUST_LEFT: "Had only just gone out",
    UNKNOWN_PERSON: "Not on the list",
    CLOCK_UNKNOWN: "Door's clock not set",
    USED_UP: "No uses left",
    "outside the schedule": "Outside their hours",
    "holiday": "Not on holidays",
    "not yet valid": "Not started yet",
    "no way in": "No way in",
    "face without card": "Showed their face, but no card",
    "face without pin": "Showed their face, but gave no PIN",
    "card without face": "Showed their card, but not their face",
    "pin without face": "Gave their PIN, but did not show their face",
    **{f"needs {mode}": f"Needs {WAYS_IN[mode]}" for mode in AuthMode},
}
_ALARMS: dict[str, str] = {
    Trouble.FORCED_OPEN: "Door forced open",
    Trouble.HELD_OPEN: "Door left open",
    Trouble.TAMPER: "Case opened",
    Trouble.READER_TAMPER: "Card reader tampered with",
    Trouble.READER: "Card reader not working",
    Trouble.FIRE: "Fire alarm",
    Trouble.EXIT_STUCK: "Exit button stuck",
    Trouble.GUESSING: "Too many wrong cards or PINs",
    Trouble.SETTINGS: "Settings cannot be used",
    Trouble.PINS: "Wiring fault",
    Trouble.SMART_LOCK: "Smart lock fault",
    Trouble.CAMERA: "Camera fault",
    Trouble.BUNDLE: "Face recognition is off",
    Trouble.CLOCK: "Clock not set",
    Trouble.RULES: "Trouble storing the rules",
    Trouble.JOURNAL: "Trouble storing the journal",
    Trouble.NOTIFICATIONS: "Notifications are not getting through",
    Trouble.KEY: "Encryption key is missing",
    Trouble.ERASURE: "Erasing is unfinished",
    Trouble.COMMANDS: "Commands do not reach the door",
    Trouble.PAGE: "Owner's page is down",
    Trouble.SITE: "Trouble with the site",
    Trouble.ROSTER: "People are not up to date",
    Trouble.DOORS: "A door is silent",
    Trouble.MQTT: "Home automation is disconnected",
}
_SELF_EXPLAINED = (
    *(Trouble.FORCED_OPEN, Trouble.HELD_OPEN, Trouble.TAMPER, Trouble.FIRE),
    *(Trouble.EXIT_STUCK, Trouble.GUESSING, Trouble.CLOCK),
)
_UNLOCKS = {
    events.EXIT: "Opened by the exit button",
    events.FIRE: "Unlocked by the fire alarm",
    events.HOLD: "Unlocked to be held open",
    events.COMMAND: "Opened remotely",
}
_LOCKS = {
    events.PULSE_ENDED: "",
    "door closed": "The door was shut.",
    "daemon stopped": "facelatch was stopped.",
    f"{events.FIRE} ended": "The fire alarm ended.",
    f"{events.HOLD} ended": "It is no longer held open.",
}
_FIXED: dict[tuple[str, str], Wording] = {
    ("door", "opened"): Wording("Door opened"),
    ("door", "closed"): Wording("Door shut"),
    ("bolt", "locked"): Wording("The bolt closed"),
    ("bolt", "unlocked"): Wording("The bolt opened"),
    ("bolt", "locked by hand"): Wording("Locked by hand"),
    ("bolt", "unlocked by hand"): Wording("Unlocked by hand"),
    ("bolt", "jammed"): Wording("The bolt stopped part way", tone="warn"),
    ("bolt", "unknown"): Wording("The smart lock's state is unknown", tone="warn"),
    ("doorbell", "rung"): Wording("Doorbell rang"),
    ("mode", Mode.NORMAL): Wording("Back to normal"),
    ("mode", Mode.HOLD_OPEN): Wording("Held open", tone="warn"),
    ("mode", Mode.LOCKDOWN): Wording("Lockdown started", tone="bad"),
}
_CHECKS: dict[str, str] = {
    Check.TEXTURE: "The skin did not look real.",
    Check.DEPTH: "The face looked flat.",
    Check.CHALLENGE: "They were asked to move.",
}
_INTERFACES = {"page": "on the page", "mqtt": "through home automation", "api": "through the API"}
_ACTS = {
    "added": "Added",
    "renamed": "Renamed",
    "allowed": "Allowed",
    "suspended": "Suspended",
    "revoked": "Revoked",
    "forgotten": "Erased",
}
_CHANGES = {
    "pin": "new PIN",
    "pin cleared": "PIN removed",
    "consent": "consent recorded",
    "consent cleared": "consent removed",
    "member id": "new member id",
    "member id cleared": "member id removed",
    "schedule cleared": "no hours of their own",
    "starts cleared": "no start date",
    "ends cleared": "no end date",
    "uses cleared": "no limit on uses",
    "face enrolled": "face saved",
    f"mode {Mode.NORMAL}": "asked for normal mode",
    f"mode {Mode.LOCKDOWN}": "asked for a lockdown",
    "hold-open schedule cleared": "hold-open schedule removed",
}
_CHANGES_WITH_A_VALUE: dict[str, Callable[[str], str]] = {
    "add cards ": lambda cards: f"card {cards} given",
    "remove cards ": lambda cards: f"card {cards} withdrawn",
    "add groups ": lambda groups: f"joined {groups}",
    "remove groups ": lambda groups: f"left {groups}",
    "schedule ": lambda hours: f"hours: {hours_in_words(hours)}",
    "starts ": lambda typed: f"from {date_in_words(typed)}",
    "ends ": lambda typed: f"until {date_in_words(typed)}",
    "entry ": lambda mode: f"enters by {WAYS_IN.get(mode, mode)}",
    "uses ": lambda count: "1 use" if count == "1" else f"{count} uses",
    f"mode {Mode.HOLD_OPEN} ": lambda span: f"asked to hold the door open {span}",
    "hold-open schedule ": lambda hours: f"hold-open schedule: {hours_in_words(hours)}",
    "holidays ": lambda days: ", ".join(
        f"holiday on {date_in_words(day[1:])} {'added' if day[0] == '+' else 'removed'}"
        for day in days.split()
    ),
}


def in_words(entry: Entry) -> Wording:
    """`str` of the result is plain text, for a message."""
    reason, person = entry.reason, _named(entry.person)
    match entry.event:
        case "unlock" if person:
            return Wording("Opened for", person, f"By {WAYS_IN.get(reason, reason)}.", "ok")
        case "unlock":
            return Wording(_UNLOCKS.get(reason, "Opened"), None, actor_in_words(entry.by), "ok")
        case "deny":
            return Wording("Refused", person, _why_refused(entry), "bad")
        case "lock":
            return Wording("Locked", None, _LOCKS.get(reason, f"{refusal_in_words(reason)}."))
        case "alarm":
            name, _, cause = reason.partition(": ")
            return alarm_in_words(name, cause)
        case "clear":
            return Wording(f"Cleared: {alarm_in_words(reason, '').lead}", tone="ok")
        case "fault":
            return Wording("The door reported a fault", tone="warn", technical=reason)
        case "ready":
            return Wording("The camera is watching", technical=reason)
    return _FIXED.get((entry.event, reason)) or _change(entry)


def alarm_in_words(name: str, cause: str) -> Wording:
    lead = _ALARMS.get(name, sentence(name))
    if name in _SELF_EXPLAINED:
        return Wording(lead, None, sentence(cause).removesuffix(".") + ".", "bad")
    return Wording(lead, tone="bad", technical=cause)


def refusal_in_words(reason: str) -> str:
    """Short enough for a label, and with no full stop."""
    return _REFUSALS.get(reason, sentence(reason))


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def _named(person: str | None) -> str | None:
    return "someone who is now forgotten" if person == FORGOTTEN else person


def _why_refused(entry: Entry) -> str:
    parts = [f"{refusal_in_words(entry.reason)}."]
    if entry.by in _CHECKS:
        parts.append(_CHECKS[entry.by] if entry.reason == Reason.SPOOF else "")
    else:
        parts.append(actor_in_words(entry.by))
    if entry.nearest and not entry.person:
        parts.append(f"The closest face is that of {_named(entry.nearest)}.")
    return " ".join(filter(None, parts))


def actor_in_words(actor: str | None) -> str:
    """`actor` is an `Actor` as text. An interface that speaks for nobody gives the door's own
    system user, which tells an owner nothing."""
    if not actor:
        return ""
    interface, is_remote, user = actor.partition(" as ")
    if not is_remote:
        return f"By {actor}, on the device."
    where = _INTERFACES.get(interface, f"through {interface}")
    return f"{sentence(where)}." if user == getpass.getuser() else f"By {user}, {where}."


def _change(entry: Entry) -> Wording:
    """A change is stored as a list of clauses, and then perhaps "(12 chosen)"."""
    what, person = entry.reason, _named(entry.person)
    if what.endswith(" chosen)"):
        what, _, count = what.removesuffix(" chosen)").rpartition(" (")
        person = "1 person" if count == "1" else f"{count} people"
    clauses = what.split(", ")
    act = _ACTS[clauses.pop(0)] if person and clauses[0] in _ACTS else "Changed"
    said = sentence(", ".join(map(_clause, clauses)))
    if not person:
        return Wording(said, None, actor_in_words(entry.by))
    if entry.person == FORGOTTEN and act == _ACTS["forgotten"]:
        person = "a person"
    return Wording(
        act,
        person,
        f"{said}. {actor_in_words(entry.by)}".rstrip() if said else actor_in_words(entry.by),
    )


def _clause(stored: str) -> str:
    if stored in _CHANGES:
        return _CHANGES[stored]
    for start, worded in _CHANGES_WITH_A_VALUE.items():
        if stored.startswith(start):
            return worded(stored.removeprefix(start))
    return stored
