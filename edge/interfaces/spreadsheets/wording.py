"""An import's outcome, in the words that the page and the command line share."""

from edge.service.messages.spreadsheets import CellChange, Imported, RowChange


def summary(imported: Imported) -> str:
    added = sum(change.person_id is None for change in imported.changes)
    text = (
        f"Added: {added:,}. Changed: {len(imported.changes) - added:,}. "
        f"Unchanged: {imported.unchanged:,}."
    )
    if imported.absent:
        text += f" Not in the file, and left as they are: {imported.absent:,}."
    return text


def describe_change(change: RowChange) -> str:
    if change.person_id is None:
        cells = ", ".join(f"{cell.column} {cell.after}" for cell in change.cells)
        return f"Row {change.row}: add {change.name}: {cells}"
    return f"Row {change.row}: change {change.name}: {', '.join(map(_cell, change.cells))}"


def _cell(cell: CellChange) -> str:
    return f"{cell.column} {cell.before or '(none)'} -> {cell.after or '(none)'}"
