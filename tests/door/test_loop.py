"""The control loop and its supervisor, on a pretend clock, mock pins and pretend children."""

import queue
from unittest.mock import Mock

import pytest

from edge.config import Wiring
from edge.control import events
from edge.control.child import Child
from edge.control.door import Door
from edge.control.loop import ControlLoop, Stop
from edge.control.notify import Notifier
from edge.control.relay import mock_relay
from edge.control.supervisor import Supervisor
from edge.errors import FacelatchError
from edge.vision.messages import Ended, Failed, Heartbeat, Loaded, Ready, Seen
from edge.visit.policy import Liveness
from edge.visit.verdict import Reason, Verdict
from tests.door.rig import manifest_of

MANIFEST = manifest_of()


class Bench:
    def __init__(self, relay):
        self.now = 0.0
        self.relay = relay
        self.children = []
        self.events = []
        self.accept = Mock(return_value=events.Ready("a camera", 1, Liveness.PASSIVE, True))
        self.spawn = Mock(side_effect=self._new_child)
        self.loop = ControlLoop(
            door=Door(pulse_seconds=8),
            relay=relay,
            supervisor=Supervisor(self.spawn),
            notifier=Notifier(None),
            inbox=queue.SimpleQueue(),
            emit=lambda event, relay_on: self.events.append((type(event).__name__, relay_on)),
            accept=self.accept,
            clock=lambda: self.now,
        )
        self.loop.keep_time()

    def _new_child(self):
        self.children.append(Mock(Child, started_at=self.now))
        return self.children[-1]

    def say(self, *reports):
        for report in reports:
            self.loop.handle((self.children[-1], report))

    def match(self, person="Ann"):
        return Seen(Verdict(Reason.MATCH, self.now, person))

    def wait(self, seconds):
        for _ in range(round(seconds * 4)):
            self.now += 0.25
            self.loop.keep_time()

    def restart_delay(self):
        failed_at, count = self.now, len(self.children)
        self.say(Failed("crash"))
        while len(self.children) == count:
            self.wait(0.25)
        return self.now - failed_at


@pytest.fixture
def starting():
    with mock_relay(Wiring(17, active_high=True)) as relay:
        yield Bench(relay)


@pytest.fixture
def bench(starting):
    starting.say(Loaded(MANIFEST), Ready())
    starting.events.clear()
    return starting


def test_a_failure_before_the_first_ready_is_fatal(starting):
    with pytest.raises(FacelatchError, match="no camera"):
        starting.say(Loaded(MANIFEST), Failed("no camera"))
    assert starting.events == []


def test_loading_may_be_slow_but_not_endless(starting):
    starting.wait(59)
    with pytest.raises(FacelatchError, match="silent"):
        starting.wait(2)


@pytest.mark.parametrize("before", [[], [Loaded(MANIFEST)], [Ready()]])
def test_a_match_counts_only_from_an_accepted_and_ready_child(starting, before):
    starting.say(*before, starting.match())
    assert not starting.relay.is_on


def test_a_hung_child_is_replaced_and_the_pulse_keeps_its_length(bench):
    bench.say(bench.match())
    bench.wait(7.75)
    assert bench.relay.is_on
    bench.children[0].kill.assert_called_once()
    assert len(bench.children) == 1
    bench.wait(0.25)
    assert bench.events == [("Unlock", True), ("Fault", None), ("Lock", False)]
    assert len(bench.children) == 2


def test_heartbeats_keep_a_child_alive(bench):
    for _ in range(30):
        bench.wait(4)
        bench.say(Heartbeat())
    assert bench.events == []


def test_a_replaced_child_is_not_heard(bench):
    bench.restart_delay()
    bench.say(Loaded(MANIFEST), Ready())
    bench.loop.handle((bench.children[0], bench.match()))
    bench.loop.handle((bench.children[0], Failed("killed")))
    assert bench.events == [("Fault", None), ("Ready", None)]


def test_restarts_back_off_until_a_child_stays_healthy(bench):
    assert [bench.restart_delay() for _ in range(8)] == [0.5, 1, 2, 4, 8, 16, 30, 30]
    bench.say(Loaded(MANIFEST), Ready())
    bench.now += 60
    assert bench.restart_delay() == 0.5


def test_what_a_restarted_child_loaded_is_checked_again(bench):
    bench.restart_delay()
    bench.accept.side_effect = FacelatchError("a demo bundle")
    bench.say(Loaded(MANIFEST), Ready(), bench.match())
    bench.children[-1].proceed.assert_not_called()
    assert bench.events == [("Fault", None)] * 2


def test_a_child_that_cannot_be_started_is_tried_again(bench):
    bench.spawn.side_effect = OSError("out of memory")
    bench.say(Failed("crash"))
    bench.wait(1.5)
    assert bench.events == [("Fault", None)] * 3


def test_limited_attempts_run_out(bench):
    bench.loop.attempts = 2
    bench.restart_delay()
    with pytest.raises(FacelatchError, match="damaged"):
        bench.say(Failed("damaged"))


def test_the_end_of_a_clip_lets_the_pulse_finish(bench):
    bench.say(bench.match(), Ended(), Failed("exited"))
    assert bench.relay.is_on
    bench.wait(8)
    bench.loop.run()
    assert bench.events == [("Unlock", True), ("Lock", False)]
    assert len(bench.children) == 1


def test_stop_locks_at_once_and_hears_no_more(bench):
    for message in [(bench.children[0], bench.match()), Stop(), (bench.children[0], bench.match())]:
        bench.loop.inbox.put(message)
    bench.loop.run()
    assert bench.events == [("Unlock", True), ("Lock", False)]
    bench.children[0].kill.assert_called_once()


def test_an_error_in_the_loop_locks(bench):
    bench.say(bench.match())
    bench.loop.inbox.put(None)
    with pytest.raises(TypeError):
        bench.loop.run()
    assert not bench.relay.is_on
