"""The doubts about a face that is to be saved, in the page's words."""

from edge.service.messages.faces import Doubts


def doubts_in_words(found: Doubts, name: str) -> dict[str, str]:
    """By the word with which a form confirms each."""
    doubts = {}
    if found.differs:
        doubts["difference"] = (
            f"This face is unlike the one that {name} has now. If it is someone else's, that "
            "person could get in."
        )
    if found.resembles:
        doubts["likeness"] = (
            f"This face looks like {', and like '.join(map(str, found.resembles))}. If these "
            "are different people, the door may take one for the other."
        )
    return doubts
