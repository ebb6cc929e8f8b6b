"""Comparing the templates at a hub and at a door, a shard at a time."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping

from edge.domain.audience import shard_of


def by_shard(ids: Iterable[str]) -> dict[int, list[str]]:
    shards = defaultdict(list)
    for key in ids:
        shards[shard_of(key)].append(key)
    return shards


def fingerprint(faces: Iterable[str], checksums: Mapping[str, int]) -> bytes:
    listed = "".join(f"{face} {checksums[face]}\n" for face in sorted(faces))
    return hashlib.sha256(listed.encode()).digest()[:16]
