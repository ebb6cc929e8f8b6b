"""Rules for tests, made as a door makes them."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from edge.domain import edits
from edge.domain.edits import Edit
from edge.domain.imports.bundle import propose_bundle
from edge.domain.imports.review import review
from edge.domain.names import new_person_id
from edge.domain.people import Standing
from edge.domain.rules import Rules


def saved(rules: Rules) -> Rules:
    return replace(rules, generation=rules.generation + 1)


def installed(
    rules: Rules, labels: Sequence[str], approval: str | None = None, training: str = "one"
) -> Rules:
    return saved(review(rules, propose_bundle(rules, labels, training).rules, approval)[0])


def add(rules: Rules, name: str) -> Rules:
    return saved(edits.added(rules, new_person_id(), name, namesake=True))


def edit(rules: Rules, name: str = "Ann", **fields: Any) -> Rules:
    person = rules.people.find(name)
    return saved(edits.edited(rules, person, Edit(**fields), by="owner", unix_time=0))


def stand(rules: Rules, standing: Standing, name: str = "Ann") -> Rules:
    return saved(edits.with_standing(rules, [rules.people.find(name)], standing))


def rename(rules: Rules, name: str, new: str) -> Rules:
    return saved(edits.renamed(rules, rules.people.find(name), new))


def forget(rules: Rules, name: str) -> Rules:
    return saved(edits.forgotten(rules, [rules.people.find(name)]))
