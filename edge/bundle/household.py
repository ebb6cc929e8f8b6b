"""Changing who is in a bundle, at the door."""

from collections.abc import Collection
from dataclasses import replace

import msgspec

from edge.bundle.contents import Bundle
from edge.match.strangers import Templates, threshold


def without(bundle: Bundle, names: Collection[str]) -> Bundle:
    people = bundle.manifest.people
    rows = [row for row, name in enumerate(people) if name not in names]
    templates = Templates(*(column[rows] for column in bundle.matcher.templates))
    return _housing(bundle, tuple(people[row] for row in rows), templates)


def _housing(bundle: Bundle, people: tuple[str, ...], templates: Templates) -> Bundle:
    """The threshold follows the household's size, and keeps any margin that the trainer added."""
    old = bundle.manifest
    before, after = (threshold(old.stranger_rate, len(names)) for names in (old.people, people))
    manifest = msgspec.structs.replace(
        old, people=people, threshold=old.threshold + (after - before)
    )
    return replace(bundle, manifest=manifest, matcher=replace(bundle.matcher, templates=templates))
