"""What to do about an error or an alarm, in the page's words."""

from markupsafe import Markup

from edge.domain import errors
from edge.domain.door.alarms import Trouble

_FOR_ERRORS: dict[type, str] = {
    errors.AmbiguousNameError: "Open the one whom you mean under People.",
    errors.NameTakenError: (
        "Open them under People. If this is someone else, say so under “Card, PIN, schedule and "
        "more”."
    ),
    errors.UnreadableCardError: "The note under that field says how to learn its number.",
    errors.StaleFormError: "Reload it.",
    errors.LockdownError: "End that first.",
    errors.NoBundleError: "Install one under System.",
    errors.NoAnswerError: "See the Door page.",
}
ALARM_ADVICE: dict[str, str] = {
    Trouble.CLOCK: "Connect the network, or set the time under System.",
    Trouble.BUNDLE: _FOR_ERRORS[errors.NoBundleError],
}
# For the doctor's checks of these names, in place of their commands.
CHECK_ADVICE = ALARM_ADVICE | {
    Trouble.GUESSING: "It ends by itself. See the journal.",
}


def explain(error: Exception) -> str:
    # A person's name keeps its own case.
    cause = str(error) if hasattr(error, "name") else sentence(str(error))
    return f"{cause} {_FOR_ERRORS.get(type(error), '')}".rstrip()


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def with_code(text: str) -> Markup:
    """Backquotes mark a setting or a command, in every interface."""
    plain, code = Markup("{}"), Markup("<code>{}</code>")
    return Markup().join(
        (code if n % 2 else plain).format(p) for n, p in enumerate(text.split("`"))
    )
