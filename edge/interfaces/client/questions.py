"""Questions that the page and the command line put in the same words."""

from edge.service.messages import Listing


def question_before_forgetting(person: Listing) -> str:
    others = (
        "every snapshot of an unidentified visitor, because the door has no face of theirs to "
        "compare with"
        if person.face == "none"
        else "the snapshots of unidentified visitors whose face could be theirs"
    )
    return f"Erase {person.name} for good? This also deletes their snapshots, and {others}."
