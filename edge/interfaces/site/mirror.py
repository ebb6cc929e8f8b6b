"""The site process's own copy of the hub's rules, so that none of its work is the relay's."""

import asyncio

from edge.domain.audience import Audience
from edge.domain.rules import Rules
from edge.domain.site.hub_edits import hub_of
from edge.domain.site_records import Hub, SiteDoor
from edge.interfaces.client.connection import Client
from edge.service.messages.site_link import FollowRules, RulesNews
from edge.store.records import with_records


class Mirror:
    def __init__(self, door: Client) -> None:
        self._door = door
        self._generation: int | None = None
        self.rules = Rules()

    @property
    def hub(self) -> Hub:
        return hub_of(self.rules)

    async def follow(self, *, wait: bool) -> bool:
        """Says whether anything has changed."""
        rules = await asyncio.to_thread(self._next, wait)
        changed = rules.generation != self._generation
        if changed:
            self.rules, self._generation = rules, rules.generation
        return changed

    def _next(self, wait: bool) -> Rules:
        news = self._door.ask(FollowRules(self._generation, wait), RulesNews)
        if not news.is_whole and news.generation == self._generation:
            return self.rules
        records = (
            (key, None if bytes(body) == b"null" else bytes(body)) for key, body in news.records
        )
        return with_records(
            Rules(door="") if news.is_whole else self.rules, news.generation, records
        )


def audiences(rules: Rules) -> list[tuple[SiteDoor, Audience]]:
    """Of the doors that have joined."""
    joined = (door for door in hub_of(rules).doors.values() if door.invited_until is None)
    return [(door, door.audience(rules.groups)) for door in joined]
