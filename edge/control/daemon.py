"""Putting the control process together, in an order that keeps the door locked."""

import math
import os
import queue
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from edge.bundle.archive import Manifest
from edge.camera.source import Source, VideoFile, parse_source
from edge.config import Config, read_config
from edge.control import events
from edge.control.child import VISION_COMMAND, VisionProcess
from edge.control.door import Door
from edge.control.failsafe import recorded_relay
from edge.control.installed import RunningBundle
from edge.control.interlock import check_fit_for_real_pins
from edge.control.loop import ControlLoop, Message, Stop
from edge.control.notify import Notifier
from edge.control.output import EventOutput, Format
from edge.control.relay import mock_relay
from edge.control.signals import catch_signals
from edge.control.state import own_state
from edge.control.supervisor import Supervisor
from edge.vision.messages import Job

_VIDEO_FILE_ATTEMPTS = 3  # a camera may come back; a damaged file fails the same way for ever


@dataclass(frozen=True)
class _Site:
    config: Config
    source: Source
    bundle: RunningBundle
    mock_gpio: bool

    def job(self) -> Job:
        path = os.fsencode(self.bundle.path)
        return Job(path, self.source, self.config.camera.rotation, self.config.faces)

    def check(self, manifest: Manifest) -> None:
        if not self.mock_gpio:
            check_fit_for_real_pins(manifest, self.source, self.config)

    def accept(self, loaded: Manifest) -> events.Ready:
        self.check(loaded)
        self.bundle.install(loaded)
        liveness = self.config.faces.liveness_for(loaded.liveness)
        return events.Ready(str(self.source), len(loaded.people), liveness, self.mock_gpio)


def run_door(
    *,
    bundle: Path | None,
    config_file: Path | None,
    camera: str | None,
    state: Path,
    mock_gpio: bool,
    format_event: Format,
) -> None:
    state = state.absolute()  # claiming a real pin changes the working directory
    file = config_file or state / "door.toml"
    with (
        # Not sys.stdout: Python's exit would wait for that, if a stalled reader had it blocked.
        open(1, "wb", buffering=0, closefd=False) as stdout,
        closing(EventOutput(stdout.write, format_event)) as output,
        own_state(state),
    ):
        config = read_config(file) if config_file or file.exists() else Config()
        wiring = config.relay.mock_wiring() if mock_gpio else config.relay.real_wiring(file)
        running = RunningBundle(bundle, state)
        manifest = running.check()
        if camera is None:
            source = parse_source(str(config.camera.source), file.parent)
        else:
            source = parse_source(camera, Path())
        site = _Site(config, source, running, mock_gpio)
        site.check(manifest)

        inbox: queue.SimpleQueue[Message] = queue.SimpleQueue()  # safe to fill from a handler
        catch_signals(lambda: inbox.put(Stop()))
        with mock_relay(wiring) if mock_gpio else recorded_relay(wiring, state) as relay:
            ControlLoop(
                door=Door(config.relay.pulse_seconds),
                relay=relay,
                supervisor=Supervisor(lambda: VisionProcess(VISION_COMMAND, site.job(), inbox.put)),
                notifier=Notifier(os.environ.get("NOTIFY_SOCKET")),
                inbox=inbox,
                emit=output.emit,
                accept=site.accept,
                attempts=_VIDEO_FILE_ATTEMPTS if isinstance(source, VideoFile) else math.inf,
            ).run()
