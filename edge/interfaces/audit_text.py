"""An audit entry's before and after, as the page and the command line both word them."""

from collections.abc import Iterator

from edge.service.messages.accounts import AuditEntry


def differences(entry: AuditEntry) -> Iterator[tuple[str, str, str]]:
    """Each setting's name, what it was, and what it became."""
    before, after = entry.before or {}, entry.after or {}
    for key in before | after:
        if before.get(key) == after.get(key):
            continue
        label = "PIN" if key == "pin" else key.replace("_", " ")
        yield label, _shown(before.get(key)), _shown(after.get(key))


def _shown(value: object) -> str:
    match value:
        case None | []:
            return "none"
        case bool():
            return "yes" if value else "no"
        case list():
            return ", ".join(map(str, value))
    return str(value)
