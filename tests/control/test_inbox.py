"""The control loop's wait for its next message must end, however little time is left."""

import itertools
import threading
from typing import get_type_hints

from edge.control.loop import ControlLoop
from edge.hardware.pins import mock_header
from edge.system.moment import Moment
from tests.control.test_loop import Bench
from tests.rig.board import PATIENCE

READINGS = 3000


def test_a_deadline_that_passes_during_the_wait_still_ends_the_pulse():
    """Python 3.11's `SimpleQueue` waits for good if that happens just after a message."""
    with mock_header() as header:
        bench = Bench(header)
        loop = bench.loop
        loop.inbox = get_type_hints(ControlLoop)["inbox"]()  # mypy holds the daemon to this type
        loop.supervisor.stop()
        loop.handle(lambda: loop.door.command("owner", loop.clock()))
        deadline, readings = loop.door.latch.next_deadline, itertools.count()

        def clock():
            reading = next(readings)
            if reading % 5 == 0:
                loop.inbox.put(lambda: None)
            if reading > READINGS + 10:
                loop.stop()
            return Moment(deadline + (1 if reading > READINGS else -1e-9), bench.local)

        loop.clock = clock
        running = threading.Thread(target=loop.run, daemon=True)
        running.start()
        running.join(PATIENCE)
        assert bench.events == [("Unlock", True), ("Lock", False)]
