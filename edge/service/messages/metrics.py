"""The request for what a monitoring system keeps. Its answer names no person."""

import msgspec

from edge.domain.roles import Role
from edge.service.messages.base import Request
from edge.service.messages.door import Status


class GetMetrics(Request, frozen=True):
    least_role = Role.VIEWER


class RecipientMetrics(msgspec.Struct, frozen=True):
    id: str
    delivered: int
    failed: int


class Metrics(msgspec.Struct, frozen=True):
    status: Status
    events: list[tuple[str, str, int]]
    decisions: list[tuple[str, str, str, int]]
    """Both as `EventCounts` gives them."""
    recipients: list[RecipientMetrics]
    doors_online: dict[str, bool]
    """On a hub, the site's other doors."""
    running_seconds: float
    free_bytes: int
