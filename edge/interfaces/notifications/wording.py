"""A burst of entries as one message, in plain text."""

from edge.interfaces.journal_export import local_time
from edge.interfaces.journal_wording import in_words
from edge.interfaces.time_wording import date_in_words
from edge.service.messages.sending import Line, SendMessage
from edge.system.text import printable


def is_alarming(message: SendMessage) -> bool:
    return any(line.entry.event == "alarm" for line in message.lines)


def title(message: SendMessage) -> str:
    """It holds no name, because Apprise escapes only the body."""
    return "facelatch: alarm" if is_alarming(message) else "facelatch"


def body(message: SendMessage) -> str:
    lines = [_line(line, message) for line in message.lines]
    if message.left_out:
        lines.append(f"The journal has {message.left_out:,} more.")
    # A zero-width space keeps a name such as "@everyone" from calling a whole chat.
    return "\n".join(lines).replace("@", "@\u200b") or "This is a test. Your door can reach you."


def _line(line: Line, message: SendMessage) -> str:
    entry = line.entry
    # The journal's words would name the resident whom the stranger is most like.
    what = "A stranger was refused" if entry.event == "deny" else in_words(entry).headline
    when, now = (local_time(time, message.time_zone) for time in (entry.time, message.now))
    day = "" if when.date() == now.date() else f"{date_in_words(when.date().isoformat())} "
    parts = (
        entry.clock_known and f"{day}{when:%H:%M}",
        entry.door and f"{entry.door}:",
        what,
        line.count > 1 and f"({line.count:,} times)",
    )
    return printable(" ".join(part for part in parts if part))
