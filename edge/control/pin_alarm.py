"""The `pins` alarm: say which parts lack their pin, and keep trying for them."""

import threading
import time
from typing import Any

from edge.control.loop import ControlLoop
from edge.domain.door.alarms import Trouble
from edge.hardware.claims import Claim

_RETRY_SECONDS = 0.5


def keep_claiming(
    loop: ControlLoop, pins: dict[str, Claim[Any]], record: Claim[None] | None
) -> None:
    """`pins` are by their table in door.toml, and `record` writes the failsafe's file."""
    records = [record] if record else []  # a smart lock has none

    def report() -> None:
        causes = [f"`{name}` is out of use: {c.failure}" for name, c in pins.items() if c.failure]
        causes += [each.failure for each in records if each.failure]
        loop.door.alarms.set(Trouble.PINS, " ".join(causes) or None)

    def claim_pins() -> None:
        for claim in pins.values():
            claim.retry()
        report()
        if "relay" in pins and pins["relay"].failure:
            # The loop feeds it only while the relay obeys, and a restart would free no pin.
            loop.notifier.feed_watchdog(loop.clock().steady)

    def anything_is_missing() -> bool:
        return any(claim.failure for claim in (*records, *pins.values()))

    def retry() -> None:
        while anything_is_missing():
            time.sleep(_RETRY_SECONDS)
            for each in records:
                each.retry()  # here, because the loop never waits on a disk
            loop.inbox.put(claim_pins)

    report()
    threading.Thread(target=retry, name="pins", daemon=True).start()
