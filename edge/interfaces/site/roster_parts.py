"""The hub cuts the roster into each audience's parts. A change makes only its own shard again."""

from collections import defaultdict
from collections.abc import Collection, Iterator

import msgspec
from msgspec.structs import replace

from edge.domain.audience import SHARDS, Audience, shard_of
from edge.domain.changes import changed_people
from edge.domain.names import is_person_id
from edge.domain.people import Person, Standing
from edge.domain.rules import Rules
from edge.domain.site.hub_edits import hub_of, removal_token
from edge.domain.site.update import RosterIndex
from edge.domain.site_records import PartRef
from edge.interfaces.site.parts import PartStore


class RosterParts:
    def __init__(self, parts: PartStore) -> None:
        self._parts = parts
        self._rules = Rules()
        self._ids: defaultdict[int, set[str]] = defaultdict(set)
        """Of people, and of those who are forgotten."""
        self._shards: dict[Audience, dict[int, PartRef]] = {}
        self.indexes: dict[Audience, PartRef] = {}

    async def publish(self, rules: Rules, audiences: Collection[Audience]) -> None:
        dirty = self._take_changes(rules)
        hub, shards, indexes = hub_of(rules), {}, {}
        common = RosterIndex(
            {},
            [replace(group, doors=()) for group in rules.groups.values()],
            sorted(rules.holidays),
            rules.time_zone,
            hub.stale_seconds,
            hub.lineage,
            tuple(removal_token(hub, door_id) for door_id in hub.removed),
        )
        for audience in audiences:
            own = dict(self._shards.get(audience, {}))
            for number in dirty if audience in self._shards else range(SHARDS):
                own.pop(number, None)
                if content := msgspec.json.Encoder().encode_lines(self._records(audience, number)):
                    own[number] = await self._parts.put(content)
            index = replace(common, shards=dict(sorted(own.items())))
            shards[audience] = own
            indexes[audience] = await self._parts.put(msgspec.json.encode(index))
        self._shards, self.indexes = shards, indexes

    def needed(self) -> Iterator[PartRef]:
        yield from self.indexes.values()
        for shards in self._shards.values():
            yield from shards.values()

    def _take_changes(self, rules: Rules) -> Collection[int]:
        old, self._rules = self._rules, rules
        changed = [key for key, _, _ in changed_people(old, rules)]
        changed += rules.forgotten - old.forgotten
        for key in changed:
            self._ids[shard_of(key)].add(key)
        same_doors = _named_doors(old) == _named_doors(rules)
        return set(map(shard_of, changed)) if same_doors else range(SHARDS)

    def _records(self, audience: Audience, number: int) -> Iterator[Person | str]:
        rules = self._rules
        for key in sorted(self._ids[number]):
            if person := rules.people.get(key):
                if person := as_sent(person, audience, rules):
                    yield person
            elif key in rules.forgotten and is_person_id(key):  # and not a name's hash
                yield key


def as_sent(person: Person, audience: Audience, rules: Rules) -> Person | None:
    """Someone revoked stays, with nothing to show, so that the door's journal can name them."""
    admitted = audience.admit(person, rules.groups)
    if admitted and admitted.standing is Standing.REVOKED:
        return replace(admitted, face=None)
    return admitted


def _named_doors(rules: Rules) -> set[str]:
    return {group.id for group in rules.groups.values() if group.is_for_named_doors}
