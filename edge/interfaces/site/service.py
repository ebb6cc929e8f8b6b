"""Keeping a hub or a door in touch with its site, for as long as the process lives."""

import asyncio
import random
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

from edge.control.remote_messages import RemoteJob
from edge.interfaces.client.connection import Client
from edge.interfaces.site.connection import FAILURES, ask
from edge.service.messages.site_link import GetSiteRole, SiteRole

_RETRY_SECONDS = (0.1, 2.0)
_ALARM_AFTER_SECONDS = 20.0
"""A hub's restart is no cause for one."""
_THREADS = 16


def serve(job: RemoteJob, report: Callable[[str | None], None]) -> None:
    with asyncio.Runner() as runner:
        runner.get_loop().set_default_executor(ThreadPoolExecutor(_THREADS, "site"))
        runner.run(keep_in_touch(Client(job.places, through="site", only_running=True), report))


async def keep_in_touch(door: Client, report: Callable[[str | None], None]) -> None:
    with ExitStack() as stack:  # or a broker that nobody reloads would keep the port
        await _keep_in_touch(door, _Alarm(report), stack)


async def _keep_in_touch(door: Client, alarm: "_Alarm", stack: ExitStack) -> None:
    hub = None
    while True:
        try:
            role: SiteRole = await ask(door, GetSiteRole(), SiteRole)
            if role.is_hub:
                from edge.interfaces.site.hub import HubService

                hub = hub or stack.enter_context(closing(HubService(door, alarm.set)))
                await hub.serve()
            elif role.membership:
                from edge.interfaces.site.member import follow_hub

                await follow_hub(door, role.membership.contact, alarm.set)
            else:
                alarm.set(None)
                await asyncio.sleep(_RETRY_SECONDS[1])
        except FAILURES as error:
            alarm.set(str(error) or "the broker did not answer.")
        least, most = _RETRY_SECONDS
        await asyncio.sleep(min(max(least, alarm.age / 4), most) * random.uniform(0.5, 1))


class _Alarm:
    def __init__(self, report: Callable[[str | None], None]) -> None:
        self._report = report
        self._since: float | None = None
        self._reported: str | None = ""

    @property
    def age(self) -> float:
        return 0 if self._since is None else time.monotonic() - self._since

    def set(self, cause: str | None) -> None:
        self._since = None if cause is None else self._since or time.monotonic()
        if cause != self._reported and (cause is None or self.age > _ALARM_AFTER_SECONDS):
            self._report(cause)
            self._reported = cause
