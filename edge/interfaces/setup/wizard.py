"""Running the steps with the door stopped, and saving their result."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from edge.control.failsafe import lock_from_record
from edge.control.signals import catch_signals
from edge.hardware.boot import write_boot_config
from edge.hardware.host import Host
from edge.interfaces.client.at_rest import converted_settings
from edge.interfaces.setup.asking import say
from edge.interfaces.setup.camera import choose_camera
from edge.interfaces.setup.draft import Draft
from edge.interfaces.setup.encryption import offer_encryption
from edge.interfaces.setup.guard import guarded
from edge.interfaces.setup.job import Job
from edge.interfaces.setup.liveness import choose_liveness
from edge.interfaces.setup.lock import choose_lock, choose_relay
from edge.interfaces.setup.page import ask_password, choose_page, save_password, switch_page_on
from edge.interfaces.setup.parts import choose_parts
from edge.interfaces.setup.site import choose_battery_clock, choose_time_zone
from edge.interfaces.setup.smart_lock import choose_smart_lock
from edge.interfaces.setup.starter import offer_starter
from edge.store.ownership import as_owner_of, own_state
from edge.system.at_rest.record import fetch_key
from edge.system.errors import FacelatchError
from edge.system.places import SERVICE_CONFIG, Places
from edge.system.private import shredding, write_private

PAGE_STEPS: list[Callable[[Job], None]] = [switch_page_on, offer_starter]
STEPS: list[Callable[[Job], None]] = [
    choose_camera,
    choose_liveness,
    choose_lock,
    choose_relay,
    choose_parts,
    choose_time_zone,
    choose_battery_clock,
    choose_page,
    offer_starter,
    offer_encryption,
]


def set_up(
    places: Places,
    host: Host,
    *,
    mock_gpio: bool,
    models: Path | None = None,
    only_page: bool = False,
    smart_lock: bool = False,
) -> None:
    for_service = places.config.resolve() == host.path(SERVICE_CONFIG).resolve()
    if for_service and mock_gpio:
        raise FacelatchError(
            "a simulated relay test must not set up the real door. Name another directory with "
            "--state, or leave out --mock-gpio."
        )
    _check_writable(places)
    fetch_key(places.state)
    job = Job(places, Draft(places.config), mock_gpio, models and models.absolute())
    smart_lock = smart_lock or job.draft.original.smart_lock is not None
    with job.leftovers, ExitStack() as stack:
        interruption = _Interruption()
        was_running = not mock_gpio and host.service_is_wanted()
        if was_running:
            say("Stopping the door. Until setup ends, no face, card or button works through it.")
        if not mock_gpio:
            stack.enter_context(guarded(places.state, stop_service=was_running))
        with _owning(places):
            if not mock_gpio:
                lock_from_record(places.runtime)
            with interruption.allowed():
                for step in PAGE_STEPS if only_page else _steps(smart_lock=smart_lock):
                    print()
                    step(job)
            _save(job, host.group if for_service else None)
        # A second door.toml must not take the installed door's line out of config.txt.
        if not (mock_gpio or only_page or smart_lock) and (for_service or not host.has_service):
            _lock_at_boot(job, host)
        if for_service and host.has_service and not only_page:
            host.tell_service("enable")
            if host.is_booted and not was_running:
                stack.callback(host.tell_service, "start")
        for finish in job.afterwards:
            finish()
    running = for_service and host.service_is_wanted()
    say(f"{'The door is running. ' if running else ''}Next: facelatch doctor")


def _steps(*, smart_lock: bool) -> list[Callable[[Job], None]]:
    if not smart_lock:
        return STEPS
    without_lock = (step for step in STEPS if step is not choose_lock)
    return [choose_smart_lock if step is choose_relay else step for step in without_lock]


def reset_password(places: Places) -> None:
    """The door keeps running."""
    if not os.access(places.state, os.W_OK):
        raise FacelatchError(
            f"cannot write in {places.state}. Use sudo, or for a new door run `facelatch setup`."
        )
    with _Interruption().allowed():
        password = ask_password()
    save_password(places, password)
    if places.read_config().web is None:
        say("The page is off. To switch it on: facelatch setup --page")


class _Interruption:
    """A signal ends the questions, but never the locking, saving and restarting around them."""

    def __init__(self) -> None:
        self._allowed = self._pending = False
        catch_signals(self._strike)

    def _strike(self) -> None:
        self._pending = True
        if self._allowed:
            self._allowed = False
            raise KeyboardInterrupt

    @contextmanager
    def allowed(self) -> Iterator[None]:
        try:
            self._allowed = True
            if self._pending:
                self._strike()
            yield
        except (KeyboardInterrupt, EOFError):
            raise FacelatchError("setup was not finished, so nothing was saved.") from None
        finally:
            self._allowed = False


def _check_writable(places: Places) -> None:
    """Before the questions, so that no answers are wasted."""
    folder = places.config.resolve().parent
    if folder == places.state.resolve() and not os.path.lexists(folder):
        return
    if not os.path.isdir(folder):  # noqa: PTH112 - Path.is_dir can raise
        raise FacelatchError(f"there is no directory {folder}. Make it, or change --config.")
    if not os.access(folder, os.W_OK):
        raise FacelatchError(
            f"cannot write in {folder}. Use sudo, and check that the card is sound."
        )


@contextmanager
def _owning(places: Places) -> Iterator[None]:
    with ExitStack() as stack:
        with as_owner_of(places.state):  # a lock file of root's would shut the daemon out
            stack.enter_context(own_state(places.state))
        yield


def _save(job: Job, service_group: str | None) -> None:
    for prepare in job.before_saving:
        prepare()
    path, (text, _) = job.places.config.resolve(), converted_settings(job.draft.text, job.places)
    with shredding(path), write_private(path) as file:
        file.write(text.encode())
        if service_group:
            shutil.chown(file.fileno(), group=service_group)
            os.fchmod(file.fileno(), 0o640)
        elif os.name == "posix" and os.geteuid() == 0:  # sudo must not take it from its owner
            owner = (path if path.exists() else path.parent).stat()
            os.fchown(file.fileno(), owner.st_uid, owner.st_gid)
    print()
    say(f"Saved {job.places.config}.")


def _lock_at_boot(job: Job, host: Host) -> None:
    wiring = job.draft.config.relay.real_wiring(job.places.config)
    if not (host.is_pi or host.boot_config.exists()):
        say(f"There is no {host.boot_config}, so nothing sets the relay's level at boot.")
    elif write_boot_config(wiring, host.boot_config):
        say(f"{host.boot_config} now keeps the relay off. Reboot before you connect the lock.")
