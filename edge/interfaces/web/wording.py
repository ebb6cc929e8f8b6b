"""What to do about an error, an alarm or a refusal, in the page's words."""

from markupsafe import Markup

from edge.control.interlock import UnfitForPinsError
from edge.domain import errors
from edge.domain.door.alarms import Trouble
from edge.domain.people import CLOCK_UNKNOWN, USED_UP, Standing
from edge.domain.printed_cards import joined_number
from edge.domain.rules import Mode
from edge.interfaces.journal_wording import sentence
from edge.system.errors import InstallerError

_INSTALLER = "whoever installed the door"
_FOR_ERRORS: dict[type, str] = {
    errors.UnknownPersonError: "Look for them under People.",
    errors.UnknownGroupError: "It may have been renamed or removed. Reload this page.",
    errors.UnknownRecipientError: "It may have been removed. Reload this page.",
    errors.AmbiguousNameError: "Open the one whom you mean under People.",
    errors.NameTakenError: (
        "Open them under People. If this is someone else, say so under “Card, PIN, hours and more”."
    ),
    errors.UnreadableCardError: "The long number that is printed on it will do too.",
    errors.CardNotHeldError: "Reload this page.",
    errors.NoConsentError: "Note it on their page first.",
    errors.StaleFormError: "Reload it.",
    errors.LockdownError: "End that first.",
    InstallerError: f"Ask {_INSTALLER}.",
    UnfitForPinsError: "Nothing was changed. Choose another bundle.",
    errors.NoBundleError: "Install one under System.",
    errors.NotABackupError: "Choose a file that “Download backup” gave you.",
    errors.NoAnswerError: "See the Door page.",
}
WAITS_AT_HUB = "Sent to the hub. It counts once it is approved there, under Invitations."
_ASK_INSTALLER = f"Show the details to {_INSTALLER}."
_SD_CARD = "The door's memory card may be full or worn out. Download a backup under System."
ALARM_ADVICE: dict[str, str] = {
    Trouble.FORCED_OPEN: "Look at the door. This ends when it is shut.",
    Trouble.HELD_OPEN: "This ends when it is shut.",
    Trouble.TAMPER: "Look at the case. This ends when it is shut.",
    Trouble.READER_TAMPER: f"Look at the reader. It opens nothing meanwhile. {_ASK_INSTALLER}",
    Trouble.READER: "Check the reader's power and its cable. Faces still work.",
    Trouble.FIRE: "This ends when the fire alarm does.",
    Trouble.EXIT_STUCK: "Free the button.",
    Trouble.GUESSING: "The reader is paused, and starts again by itself.",
    Trouble.SETTINGS: f"No face, card or PIN opens the door. {_ASK_INSTALLER}",
    Trouble.PINS: f"Something that is wired to the door is out of use. {_ASK_INSTALLER}",
    Trouble.SMART_LOCK: "It may be unlocked, or may not open. Check it, its battery and bridge.",
    Trouble.CAMERA: "Check the camera and its cable. Cards and PINs still work.",
    Trouble.BUNDLE: "It needs a working bundle. Install one under System.",
    Trouble.KEY: "If the key is on a USB stick, plug it in. Cards and PINs still work.",
    Trouble.CLOCK: "Connect the network, or set the time under System.",
    Trouble.RULES: _SD_CARD,
    Trouble.JOURNAL: _SD_CARD,
    Trouble.NOTIFICATIONS: "The door keeps trying. An owner can see why under System.",
    Trouble.ERASURE: "The door keeps trying.",
    Trouble.SITE: "The door goes by its own copy of the people, and keeps trying.",
    Trouble.ROSTER: "See Doors on the hub's page.",
    Trouble.DOORS: "See Doors.",
    Trouble.MQTT: "The door keeps trying. Only a smart lock needs it to open.",
}
# For the doctor's checks of these names. Its own remedies, which name commands, are folded away.
CHECK_ADVICE = ALARM_ADVICE | {
    Trouble.SETTINGS: "",
    Trouble.PINS: "",
    Trouble.CAMERA: "Check the camera, its cable and the light.",
    "disk space": "The door's memory card is filling up.",
    "disk writes": _SD_CARD,
    "power": "Check the power supply and the cooling.",
    "speed": "Check the power supply and the cooling.",
    "training": "A newly trained bundle would do better.",
}
_WHY_REFUSED: dict[str, str] = {
    Standing.SUSPENDED: "They are suspended, so the door refuses them.",
    Standing.REVOKED: "They are revoked, so the door refuses them.",
    Mode.LOCKDOWN: "The door is in lockdown, so it refuses everyone.",
    USED_UP: "They have no uses left, so the door refuses them.",
    CLOCK_UNKNOWN: "The door refuses them until its clock is set, under System.",
    "expired": "The end date has passed, so the door refuses them.",
    "not yet valid": "The door refuses them until their start date.",
    "no hours": "They have no hours, so the door refuses them. Give them hours or a group.",
    "only at other doors": "They may use only the doors that their groups name.",
    "no way in": "They have nothing that opens the door. Check their face, cards and PIN.",
    "waiting for approval": "The door refuses their face until you approve it.",
}


def explain(error: Exception) -> str:
    message = error.cause if isinstance(error, InstallerError) else str(error)
    # A person's name keeps its own case.
    cause = message if hasattr(error, "name") else sentence(message)
    return f"{cause} {_FOR_ERRORS.get(type(error), '')}".rstrip()


def why_refused(refusal: str | None) -> str | None:
    """None if it passes by itself within their usual week."""
    return _WHY_REFUSED.get(refusal or "")


def card_in_words(card: str) -> str:
    """With the single number that most cards have printed on them."""
    return f"{card} ({joined:010})" if (joined := joined_number(card)) else card


def counted(count: int, one: str = "person", many: str = "people") -> str:
    return f"{count:,} {one if count == 1 else many}"


def with_code(text: str) -> Markup:
    """Backquotes mark a setting or a command, in every interface."""
    plain, code = Markup("{}"), Markup("<code>{}</code>")
    return Markup().join(
        (code if n % 2 else plain).format(p) for n, p in enumerate(text.split("`"))
    )
