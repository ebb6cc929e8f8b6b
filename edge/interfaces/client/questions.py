"""Questions and notices that the page and the command line put in the same words."""

from edge.service.messages.imports import Restored
from edge.service.messages.people import Listing


def question_before_forgetting(person: Listing) -> str:
    others = (
        "every snapshot of an unidentified visitor, because the door has no face of theirs to "
        "compare with"
        if person.face == "none"
        else "the snapshots of unidentified visitors whose face could be theirs"
    )
    return f"Erase {person.name} for good? This also deletes their snapshots, and {others}."


def time_zone_notice(
    restored: Restored, remedy: str = "set site.time_zone in door.toml"
) -> str | None:
    theirs, ours = restored.backup_time_zone, restored.time_zone
    if theirs is None:
        return None
    if theirs == ours:
        return f"Time zone: {ours}"
    return (
        f"The backup's hours are in the time zone {theirs}, but this door's is "
        f"{ours or 'another'}, so they shift. To keep them, {remedy}."
    )
