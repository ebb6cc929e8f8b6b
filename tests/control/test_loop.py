"""The control loop and its supervisor, on a pretend clock, mock pins and pretend children."""

import queue
from datetime import UTC, datetime, timedelta
from unittest.mock import Mock

import pytest

from edge.control.child import Child, VisionProcess
from edge.control.loop import ControlLoop
from edge.control.notify import Notifier
from edge.control.supervisor import Supervisor
from edge.domain import events
from edge.domain.rules import Rules
from edge.domain.verdict import Reason, Verdict
from edge.hardware.panel import Panel
from edge.hardware.pins import mock_header
from edge.recognition.camera.source import PiCamera
from edge.system.errors import FacelatchError
from edge.system.moment import Moment
from edge.system.settings.camera import CameraConfig
from edge.system.settings.config import Config, RelayConfig, Switch, Wiring
from edge.system.settings.faces import FacePolicy, Liveness
from edge.vision.messages import Ended, Failed, Frozen, Heartbeat, Job, Loaded, Picture, Ready, Seen
from tests.rig.board import PATIENCE, manifest_of
from tests.rig.people import installed

MANIFEST = manifest_of()
CONFIG = Config(relay=RelayConfig(pulse_seconds=8), exit_button=Switch(5))
FAULT, ALARM = ("Fault", False), ("Alarm", False)


class Bench:
    def __init__(self, header):
        self.now = 0.0
        self.local = datetime(2027, 3, 1, tzinfo=UTC)
        self.relay = header.output(Wiring(17, active_high=True))
        self.exit_button = header.factory.pin(5)
        self.notifier = Mock(Notifier)
        self.children = []
        self.events = []
        self.accept = Mock(return_value=events.Ready("a camera", 1, Liveness.PASSIVE, True))
        self.spawn = Mock(side_effect=self._new_child)
        self.loop = ControlLoop(
            config=CONFIG,
            rules=installed(Rules(), MANIFEST.people),
            panel=Panel(header, self.relay, CONFIG),
            supervisor=Supervisor(self.spawn),
            notifier=self.notifier,
            inbox=queue.Queue(),
            emit=lambda event, on, _: self.events.append((type(event).__name__, on)),
            accept=self.accept,
            clock=lambda: Moment(self.now, self.local),
        )
        self.loop.keep_time()

    def _new_child(self):
        self.children.append(Mock(Child, started_at=self.now))
        return self.children[-1]

    def say(self, *reports):
        for report in reports:
            self.loop.handle((self.children[-1], report))

    def match(self):
        face = self.loop.door.rules.people.find("Ann").face
        return Seen(Verdict(Reason.MATCH, self.now, face.id))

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
    with mock_header() as header:
        yield Bench(header)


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
    assert bench.events == [("Unlock", True), ("Fault", True), ("Alarm", True), ("Lock", False)]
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
    assert bench.events == [FAULT, ALARM, ("Clear", False), ("Ready", False)]


def test_restarts_back_off_until_a_child_stays_healthy(bench):
    assert [bench.restart_delay() for _ in range(8)] == [0.5, 1, 2, 4, 8, 16, 30, 30]
    bench.say(Loaded(MANIFEST), Ready())
    bench.now += 60
    assert bench.restart_delay() == 0.5


def test_what_a_restarted_child_loaded_is_checked_again(bench):
    bench.restart_delay()
    bench.accept.side_effect = FacelatchError("a demo bundle")
    bench.say(Loaded(MANIFEST), Ready(), bench.match())
    bench.children[-1].send.assert_not_called()
    assert bench.events == [FAULT, ALARM, FAULT, ALARM]
    assert bench.loop.door.alarms.active["bundle"] == "a demo bundle"


def test_a_bad_bundle_has_its_own_alarm_until_one_loads(bench):
    bench.say(Failed("damaged", of_bundle=True))
    assert bench.loop.door.alarms.active == {"bundle": "damaged"}
    bench.wait(0.5)
    bench.say(Loaded(MANIFEST))
    assert bench.loop.door.alarms.active == {}


def test_a_frozen_camera_is_restarted_under_one_alarm_until_its_picture_moves(bench):
    for delay in (0.5, 1):
        bench.say(Frozen("frozen"))
        bench.wait(delay)
        bench.say(Loaded(MANIFEST), Ready())
    assert (len(bench.children), bench.loop.watching, bench.events) == (3, False, [FAULT, ALARM])
    bench.say(Picture(None))
    assert bench.events[2:] == [("Clear", False), ("Ready", False)]


def test_a_reload_does_not_end_the_pictures_alarm(bench):
    bench.say(Picture("sideways"), Loaded(MANIFEST), Ready())
    assert bench.loop.door.alarms.active == {"camera": "sideways"}


@pytest.mark.parametrize("restarted", [False, True])
def test_a_match_after_a_reload_opens_but_one_after_a_restart_may_never_have_left(bench, restarted):
    bench.say(bench.match())
    if restarted:
        bench.restart_delay()
    bench.say(Loaded(MANIFEST), Ready(), bench.match())
    assert bench.events[-1][0] == ("Deny" if restarted else "Unlock")


def test_a_child_that_cannot_be_started_is_tried_again(bench, tmp_path):
    job = Job(b"home.bundle", PiCamera(), CameraConfig(), FacePolicy())
    absent = (str(tmp_path / "absent"),)
    bench.spawn.side_effect = lambda: VisionProcess(absent, job, bench.loop.inbox.put)
    bench.say(Failed("crash"))
    for delay in (0.5, 1):
        bench.wait(delay)
        bench.loop.handle(bench.loop.inbox.get(timeout=PATIENCE))
    assert bench.spawn.call_count == 3
    assert bench.events == [FAULT, ALARM, FAULT]  # the same cause is not repeated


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
    match = bench.children[0], bench.match()
    for message in [match, bench.loop.stop, match]:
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


def step(bench, days):
    bench.local += timedelta(days)


@pytest.mark.parametrize("in_mid_pulse", [False, True])
@pytest.mark.parametrize(
    "fault",
    [
        pytest.param(lambda bench: bench.say(Failed("no frames")), id="camera or child failed"),
        pytest.param(lambda bench: None, id="child silent"),
        pytest.param(lambda bench: step(bench, 400), id="clock forward"),
        pytest.param(lambda bench: step(bench, -400), id="clock back"),
        pytest.param(lambda bench: setattr(bench, "local", None), id="clock distrusted"),
    ],
)
def test_a_fault_does_not_move_the_exit_pulses_deadline(bench, fault, in_mid_pulse):
    if not in_mid_pulse:
        fault(bench)
    bench.wait(0.25 if in_mid_pulse else 6)
    bench.exit_button.drive_low()
    bench.wait(0.5)  # seen, then steady
    deadline = bench.now + 8
    bench.wait(1)
    if in_mid_pulse:
        fault(bench)
    for bench.now, on in ((deadline - 1e-6, True), (deadline, False)):
        bench.loop.keep_time()
        assert bench.relay.is_on == on


def test_the_loop_sleeps_no_further_than_the_deadline(bench):
    def sleep(timeout):
        bench.now += timeout
        raise queue.Empty

    bench.say(bench.match(), Ended())
    bench.loop.inbox = Mock(get=sleep)
    bench.loop.run()
    assert bench.now == pytest.approx(8, abs=1e-9)
    assert bench.events == [("Unlock", True), ("Lock", False)]


def test_the_watchdog_starves_while_the_relay_will_not_drop(bench):
    bench.say(bench.match())
    bench.relay.set = lambda on: None
    bench.wait(7.75)
    bench.notifier.feed_watchdog.assert_called_with(7.75)
    bench.wait(2)
    bench.notifier.feed_watchdog.assert_called_with(7.75)
