"""Putting the control process together, in an order that keeps the door locked."""

import gc
import logging
import math
import os
import queue
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import msgspec

from edge.control.child import VISION_COMMAND, VisionProcess
from edge.control.failsafe import RelayRecord
from edge.control.interlock import check_fit_for_real_pins
from edge.control.live import LiveLink
from edge.control.loop import ControlLoop, Message
from edge.control.notify import Notifier
from edge.control.output import EventOutput, Format
from edge.control.pin_alarm import keep_claiming
from edge.control.readers import start_readers
from edge.control.remote import start_remote
from edge.control.remote_messages import RemoteJob
from edge.control.server import serving
from edge.control.signals import catch_signals
from edge.control.smart_lock import driving_smart_lock
from edge.control.supervisor import Supervisor
from edge.control.way_out import await_mending, recall_way_out, remember_way_out
from edge.domain import events
from edge.domain.changes import Actor
from edge.domain.door.alarms import Trouble
from edge.hardware.claims import Claim
from edge.hardware.panel import ClaimedOutput, Panel
from edge.hardware.pins import Header, PinError, mock_header, real_header
from edge.recognition.bundle.archive import Manifest, read_manifest
from edge.recognition.camera.source import PiCamera, Source, VideoFile, parse_source
from edge.service import codes, dispatch
from edge.service.bundles import install_file
from edge.service.context import Context
from edge.service.deliveries import start_deliveries
from edge.service.maintenance import Maintenance, recover_faces
from edge.service.messages.imports import Install, Installed
from edge.store.ownership import own_state
from edge.store.rules import RulesStore
from edge.system.errors import BundleError, FacelatchError
from edge.system.places import Places
from edge.system.settings.config import Config, Wiring
from edge.vision.messages import Job, Seen

log = logging.getLogger(__name__)

_VIDEO_FILE_ATTEMPTS = 3  # a camera may come back; a damaged file fails the same way for ever
_MAINTENANCE_SECONDS = 0.5
_THREAD_SWITCH_SECONDS = (
    0.0005  # the loop waits this long for a busy thread, after each system call
)
_AFTER_FAILURE_SECONDS = 30


@dataclass(frozen=True)
class _Setup:
    places: Places
    config: Config
    wiring: Wiring | None
    """None with a smart lock."""
    source: Source
    mock_gpio: bool
    has_site: bool = False
    has_door: bool = True
    """A hub need have no camera and no relay."""

    @classmethod
    def read(cls, places: Places, camera: str | None, *, mock_gpio: bool) -> "_Setup":
        config = places.read_config()
        if mock_gpio:  # a real lock must not follow what is only being tried
            config = msgspec.structs.replace(config, smart_lock=None)
        relay = config.relay
        if not (mock_gpio or camera or config.has_lock) and _is_only_a_hub(places):
            return cls(places, config, relay.mock_wiring(), PiCamera(), True, has_door=False)
        wiring = None
        if not config.smart_lock:
            wiring = relay.mock_wiring() if mock_gpio else relay.real_wiring(places.config)
        if camera is None:
            source = parse_source(str(config.camera.source), places.config.parent)
        else:
            source = parse_source(camera, Path())
        return cls(places, config, wiring, source, mock_gpio)

    @property
    def unattended(self) -> bool:
        """A service, or a door with a way in or out that needs no camera."""
        wired = self.config.exit_button or self.config.fire or self.config.has_reader
        return bool(wired or self.has_site or os.environ.get("NOTIFY_SOCKET"))

    def header(self) -> AbstractContextManager[Header]:
        if self.mock_gpio:
            return mock_header()
        return real_header() if self.config.pins() else closing(Header(factory=None))

    def job(self) -> Job:
        config = self.config
        return Job(
            os.fsencode(self.places.bundle),
            self.source,
            config.camera,
            config.faces,
            on_request=config.scans_on_request,
            has_lamp=config.lamp is not None,
            real_pins=not self.mock_gpio,
        )

    def check(self, manifest: Manifest) -> None:
        if not self.mock_gpio:
            check_fit_for_real_pins(manifest, self.source, self.config)

    def accept(self, loaded: Manifest) -> events.Ready:
        self.check(loaded)
        liveness = self.config.faces.liveness_for(loaded.liveness)
        people, is_smart = len(loaded.people), self.config.smart_lock is not None
        return events.Ready(str(self.source), people, liveness, self.mock_gpio, is_smart)


def _is_only_a_hub(places: Places) -> bool:
    """A door that has lost its settings must not pass for one: its way out would stop working."""
    has_lost_settings = not places.config.exists() and recall_way_out(places)
    return not has_lost_settings and RulesStore(places).load().hub is not None


def run_door(
    *,
    bundle: Path | None,
    places: Places,
    camera: str | None,
    mock_gpio: bool,
    format_event: Format,
    on_install: Callable[[Installed], None],
) -> None:
    read_site = partial(_Setup.read, places, camera, mock_gpio=mock_gpio)
    is_service = bool(os.environ.get("NOTIFY_SOCKET")) and not (mock_gpio or bundle)
    way_out = None
    try:
        site = read_site()
    except FacelatchError:
        if not (is_service and (way_out := recall_way_out(places))):
            raise
        wiring = way_out.relay.real_wiring(places.config)
        site = _Setup(places, way_out, wiring, PiCamera(), mock_gpio)
    with ExitStack() as stack:
        if demo := bundle is not None and read_manifest(bundle).demo:
            # Published faces must never count as a door's first bundle.
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            places = replace(places, state=scratch, runtime=scratch)
            site = replace(site, places=places)
        stack.enter_context(own_state(places.state))
        door = Context(places, site.config)
        site = replace(site, has_site=door.rules.has_site)
        door.gallery.check = site.check
        stack.callback(door.writer.flush)
        if bundle:
            _install(door, bundle, on_install, demo=demo)
        elif not (places.bundle.exists() or site.unattended):
            raise BundleError(
                f"no bundle is installed in {places.state}. Name one from `facelatch train`: "
                "facelatch run BUNDLE."
            )
        # Not sys.stdout: Python's exit would wait for that, if a stalled reader had it blocked.
        stdout = stack.enter_context(open(1, "wb", buffering=0, closefd=False))
        output = stack.enter_context(
            closing(EventOutput(stdout.write, format_event, door.clock.time))
        )
        loop = _assemble(site, door, output, stack)
        if way_out or not site.has_door:
            loop.supervisor.stop()
        if way_out:
            mending = partial(await_mending, read_site, loop, door.link)
            threading.Thread(target=mending, name="settings", daemon=True).start()
        if is_service and site.has_door:
            remember_way_out(site.config, places)
        sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
        gc.freeze()  # a full collection stops every thread, for longer the more it has to look at
        loop.run()


def _install(
    door: Context, bundle: Path, on_install: Callable[[Installed], None], *, demo: bool
) -> None:
    """The door starts even if it cannot take the bundle now: it may always be started like this."""
    if door.key.is_missing:
        door.key.fetch()
    if door.rules.membership:
        log.warning("this door gets its faces from its hub, so the bundle is not installed.")
    elif door.key.is_missing:
        log.warning("the door does not have its key, so the bundle is not installed.")
    else:
        request = Install(bundle.name)
        on_install(install_file(door, Actor("run"), bundle.absolute(), request, demo=demo))


def _assemble(site: _Setup, door: Context, output: EventOutput, stack: ExitStack) -> ControlLoop:
    inbox: queue.Queue[Message] = queue.Queue()
    _stop_on_signal(lambda: inbox.put(lambda: loop.stop()))

    def emit(event: events.Event, relay_on: bool | None, seen: Seen | None) -> None:
        output.emit(event, relay_on)
        if not isinstance(event, events.Prompt):
            _record(door, event, seen)

    def count_use(grant: events.Unlock, at: float) -> None:
        def count() -> None:
            failure = codes.count_use(door, grant.person_id or "")
            inbox.put(lambda: loop.door.use_counted(grant, at, failure, loop.clock()))

        threading.Thread(target=count, name="use", daemon=True).start()

    header = stack.enter_context(site.header())
    relay, record = _claim_relay(site, header, stack)
    panel = Panel(header, relay, site.config)
    loop = ControlLoop(
        config=site.config,
        rules=door.rules,
        panel=panel,
        supervisor=Supervisor(
            lambda: VisionProcess(VISION_COMMAND, site.job(), inbox.put),
            must_wait=lambda: door.key.is_missing,
        ),
        notifier=Notifier(os.environ.get("NOTIFY_SOCKET")),
        inbox=inbox,
        emit=emit,
        accept=site.accept,
        clock=door.clock.now,
        unattended=site.unattended,
        attempts=_VIDEO_FILE_ATTEMPTS if isinstance(site.source, VideoFile) else math.inf,
        count_use=count_use,
    )
    pins = ({"relay": relay.claim} if relay else {}) | panel.claims
    pins |= start_readers(door, loop, header)
    if not site.mock_gpio:
        keep_claiming(loop, pins, record)
    if site.config.smart_lock:
        job = RemoteJob(site.places, site.config)
        stack.enter_context(driving_smart_lock(job, loop, lambda last: emit(last, None, None)))
    door.link = LiveLink(loop, output.emit, has_door=site.has_door)
    try:
        stack.enter_context(serving(site.places.socket, partial(dispatch.answer, door)))
    except OSError as error:
        door.link.alarm(Trouble.COMMANDS, f"cannot listen at {site.places.socket}: {error}")
    start_remote(RemoteJob(site.places, site.config), door.link.alarm, lambda: door.rules.has_site)
    if door.key.is_missing:
        threading.Thread(target=door.key.keep_fetching, name="key", daemon=True).start()
    threading.Thread(target=_maintain, args=(door,), name="maintenance", daemon=True).start()
    start_deliveries(door)
    return loop


def _claim_relay(
    site: _Setup, header: Header, stack: ExitStack
) -> tuple[ClaimedOutput | None, Claim[None] | None]:
    """The relay, and the claim that writes the failsafe's record of it."""
    if site.wiring is None:
        return None, None
    record = None
    if not site.mock_gpio:  # or the failsafe would drive the real pin
        file = stack.enter_context(closing(RelayRecord(site.wiring, site.places.runtime)))
        record = Claim(file.write)
    relay = ClaimedOutput(header, site.wiring)
    stack.callback(relay.set, False)  # before the record goes
    if relay.claim.failure and not site.unattended:
        raise PinError(relay.claim.failure)
    return relay, record


def _record(door: Context, event: events.Event, seen: Seen | None) -> None:
    earliest = door.clock.time()
    picture = seen.verdict.picture if seen else None
    door.writer.record(event, picture if door.config.journal.snapshots else None)
    if picture:
        door.gallery.visitors.hold(event, picture)
    if seen and seen.portrait:
        door.gallery.refusals.hold(seen.portrait, earliest, door.clock.time())


def _stop_on_signal(stop: Callable[[], None]) -> None:
    """By way of a thread, because a signal handler may interrupt whoever holds the inbox's lock."""
    signals: queue.SimpleQueue[None] = queue.SimpleQueue()

    def wait() -> None:
        signals.get()
        stop()

    catch_signals(lambda: signals.put(None))
    threading.Thread(target=wait, name="signals", daemon=True).start()


def _maintain(door: Context) -> None:
    maintenance = Maintenance(door)
    threading.Thread(target=recover_faces, args=(door,), name="faces", daemon=True).start()
    while True:
        try:
            maintenance.run_once()
        except Exception as error:  # noqa: BLE001 - or unsaved changes would never be tried again
            door.report(events.Fault(f"looking after the door's files failed: {error!r}"))
            time.sleep(_AFTER_FAILURE_SECONDS)
        time.sleep(_MAINTENANCE_SECONDS)
