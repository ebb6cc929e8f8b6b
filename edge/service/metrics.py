"""The door's figures, for a monitoring system."""

import shutil
import time

from edge.service import modes, site_status
from edge.service.context import Caller, Context
from edge.service.messages.door import GetStatus
from edge.service.messages.metrics import GetMetrics, Metrics, RecipientMetrics
from edge.service.messages.site import GetSite

_JOINED = ("online", "offline")


def metrics(door: Context, caller: Caller, request: GetMetrics) -> Metrics:
    doors = site_status.site_status(door, caller, GetSite()).doors if door.rules.hub else []
    return Metrics(
        modes.status(door, caller, GetStatus()),
        door.counts.by_kind(),
        door.counts.by_reason(),
        [RecipientMetrics(key, r.delivered, r.failed) for key, r in door.outbox.routes.items()],
        {each.name: each.state == "online" for each in doors if each.state in _JOINED},
        time.monotonic() - door.started,
        shutil.disk_usage(door.places.state).free,
    )
