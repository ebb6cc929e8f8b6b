"""What a bundle proposes. It knows people only by their labels: the names of their folders."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from edge.domain.credentials import Face
from edge.domain.names import id_from_name, trained_face_id
from edge.domain.people import Person
from edge.domain.rules import Rules
from edge.domain.teaching import retrained


class BundleProposal(NamedTuple):
    rules: Rules
    forgotten: list[str]
    """Labels that are left out, because they name only someone who was forgotten."""
    ambiguous: list[str]
    """Labels that are left out, because they could be any of several people."""
    own_face: list[str]
    """The names of those who keep the face that was enrolled at the door."""
    reused: list[str]
    """The names of those whose label was once a forgotten person's. The face may be that
    person's, so it waits until the owner allows it by name."""


def propose_bundle(
    rules: Rules, labels: Sequence[str], training: str, replaced: Container[str] = ()
) -> BundleProposal:
    """`training` differs between bundles. Whoever the bundle lacks loses their trained face.

    `replaced` holds the ids of those whose folder may now show somebody else. What their face was
    taught is dropped.
    """
    proposal = BundleProposal(rules, [], [], [], [])
    trained: dict[str, Person] = {}
    every_label = set(labels)
    for label in labels:
        known = _known_as(rules, label, every_label)
        # Whoever is in the bundle under their present name is not in it under an old one too.
        candidates = [
            person
            for person in known
            if person.id not in trained
            if label in (person.name, person.id) or every_label.isdisjoint((person.name, person.id))
        ]
        was_forgotten = rules.has_forgotten_name(label) or not rules.forgotten.isdisjoint(
            (label, id_from_name(label))
        )
        if was_forgotten and not candidates:
            proposal.forgotten.append(label)
        elif (person := _likeliest(candidates or [_newcomer(rules, label)], label)) is None:
            proposal.ambiguous.append(label)
        elif person.face and person.face.label is None:
            proposal.own_face.append(person.name)
        else:
            # A label that has meant two people cannot carry approval from one bundle to the next.
            in_doubt = was_forgotten or any(other.id != person.id for other in known)
            face_id = trained_face_id(person.id, label, training if in_doubt else "")
            last = None if person.id in replaced else person.face
            face = retrained(last, Face(face_id, approved=True, label=label))
            if was_forgotten and face != person.face:
                face = replace(face, approved=False)
                proposal.reused.append(person.name)
            trained[person.id] = replace(person, face=face, is_code=person.spent_at is not None)
    dropped = (
        replace(person, face=None)
        for person in rules.people.values()
        if person.face and person.face.label is not None and person.id not in trained
    )
    people = rules.people.updated([*dropped, *trained.values()])
    return proposal._replace(rules=replace(rules, people=people))


def _known_as(rules: Rules, label: str, every_label: set[str]) -> list[Person]:
    if label in rules.people:
        return [rules.people[label]]
    alike = rules.people.ever_named(label)
    exact = [person for person in alike if label in person.names]
    return exact or [person for person in alike if every_label.isdisjoint(person.names)]


def _newcomer(rules: Rules, label: str) -> Person:
    person_id = id_from_name(label)
    while person_id in rules.people:  # someone who came under this name, and was renamed
        person_id = id_from_name(person_id)
    return Person(person_id, label)


def _likeliest(candidates: list[Person], label: str) -> Person | None:
    last_time = [person for person in candidates if person.face and person.face.label == label]
    likeliest = last_time or [person for person in candidates if person.name == label] or candidates
    return likeliest[0] if len(likeliest) == 1 else None
