"""An import's outcome, in the words that the page and the command line share."""

from edge.service.messages.spreadsheets import CellChange, Imported, RowChange


def sections(imported: Imported) -> dict[str, list[str]]:
    """The lines under each heading that has any."""
    review = imported.review
    widens = "Left out, because it widens access:" if review.withheld else "Widens access:"
    found = {
        "Changes:": list(map(_change, imported.changes)),
        widens: list(map(str, review.widenings)),
        "Left with no way in:": review.locked_out,
        "Notes:": imported.notes,
    }
    return {heading: lines for heading, lines in found.items() if lines}


def summary(imported: Imported) -> str:
    added = sum(change.person_id is None for change in imported.changes)
    text = (
        f"Added: {added:,}. Changed: {len(imported.changes) - added:,}. "
        f"Unchanged: {imported.unchanged:,}."
    )
    if imported.absent:
        text += f" Not in the file, and left as they are: {imported.absent:,}."
    return text


def _change(change: RowChange) -> str:
    if change.person_id is None:
        cells = ", ".join(f"{cell.column} {cell.after}" for cell in change.cells)
        return f"Row {change.row}: add {change.name}: {cells}"
    return f"Row {change.row}: change {change.name}: {', '.join(map(_cell, change.cells))}"


def _cell(cell: CellChange) -> str:
    return f"{cell.column} {cell.before or '(none)'} -> {cell.after or '(none)'}"
