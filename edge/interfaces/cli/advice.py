"""What to do about an error or an alarm, in the terminal's words."""

from edge.domain import errors
from edge.domain.door.alarms import Trouble

_LISTS_THEM = "`facelatch people` lists the {}."
_FOR_ERRORS: dict[type, str] = {
    errors.UnknownPersonError: _LISTS_THEM.format("names"),
    errors.UnknownGroupError: "Add it first with `facelatch groups add`.",
    errors.UnknownAccountError: "`facelatch admins list` and `tokens list` show the names.",
    errors.UnknownRecipientError: "`facelatch notifications list` shows the names.",
    errors.AmbiguousNameError: "Give the id instead. " + _LISTS_THEM.format("ids of namesakes"),
    errors.NameTakenError: "Change them with `people set`, or if this is another, add --namesake.",
    errors.UnreadableCardError: "Or use --card-from-reader, and hold it to the reader.",
    errors.CardNotHeldError: _LISTS_THEM.format("cards"),
    errors.NoConsentError: "Record it with --consent NOTE.",
    errors.UnknownDoorError: "`facelatch site status` lists them.",
    errors.NotAHubError: "Run that at the hub, or make one with `facelatch site create`.",
    errors.LockdownError: "End that first: facelatch mode normal.",
    errors.NoBundleError: "Run `facelatch setup` or `facelatch install`.",
    errors.NotABackupError: "Name one from `facelatch backup`.",
    errors.NoAnswerError: "See `facelatch status`.",
    errors.NotRunningError: "Start it: sudo systemctl start facelatch.",
}
_FOR_ALARMS: dict[str, str] = {
    Trouble.CLOCK: "Connect the network, or check the time and run `facelatch clock --set TIME`.",
    Trouble.BUNDLE: _FOR_ERRORS[errors.NoBundleError],
}


def explain(error: Exception) -> str:
    return f"{error} {_FOR_ERRORS.get(type(error), '')}".rstrip()


def explain_alarm(name: str, cause: str) -> str:
    return f"{cause} {_FOR_ALARMS.get(name, '')}".rstrip()
