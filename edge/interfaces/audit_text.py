"""An audit entry's before and after, as the page and the command line both word them."""

from collections.abc import Iterator

from edge.domain.changes import Actor
from edge.interfaces.journal_export import local_time
from edge.service.messages.accounts import AuditEntry


def audit_lines(entry: AuditEntry, zone: str | None) -> Iterator[str]:
    what = ": ".join(filter(None, (entry.subject, entry.action)))
    who = Actor(entry.by, entry.via)
    yield f"{local_time(entry.time, zone):%Y-%m-%d %H:%M:%S}  {what} ({who})"
    for label, change in differences(entry):
        yield f"    {label}: {change}"
    if entry.reason:
        yield f"    reason: {entry.reason}"


def differences(entry: AuditEntry) -> Iterator[tuple[str, str]]:
    """Each setting's name, and what became of it."""
    before, after = entry.before or {}, entry.after or {}
    for key in before | after:
        label = "PIN" if key == "pin" else key.replace("_", " ")
        was, now = _shown(before.get(key)), _shown(after.get(key))
        if entry.before is not None and entry.after is not None:
            if was != now:
                yield label, f"from {was} to {now}"
        elif key != "name":  # it was added or removed, and its name heads the entry
            yield label, now if entry.before is None else f"was {was}"


def _shown(value: object) -> str:
    match value:
        case None | []:
            return "none"
        case bool():
            return "yes" if value else "no"
        case list():
            return ", ".join(map(str, value))
    return str(value)
