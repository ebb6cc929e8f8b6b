"""The GPIO header. No other file touches a pin."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from gpiozero import GPIOZeroError
from gpiozero.pins.local import LocalPiPin
from gpiozero.pins.mock import MockFactory, MockPin

from edge.system.errors import FacelatchError
from edge.system.settings.config import Output, Switch, Wiring

_HEADER_LABELS = ("pinctrl-rp1", "pinctrl-bcm2711", "pinctrl-bcm2835")
_CHIP_NUMBERS = range(256)


class PinError(FacelatchError):
    """A pin cannot be claimed or driven."""


class Driver:
    """An output, off from the moment it is made."""

    def __init__(self, wiring: Wiring | Output, pin_factory: Any) -> None:
        self._active_high = wiring.active_high
        self._pin = pin_factory.pin(wiring.pin)
        self._pin.output_with_state(not wiring.active_high)

    @property
    def is_on(self) -> bool:
        """Read back from the pin."""
        return bool(self._pin.state) == self._active_high

    def set(self, on: bool) -> None:
        self._pin.state = on == self._active_high

    def close(self) -> None:
        self.set(False)  # gpiozero's close() does not
        self._pin.close()


class Header:
    """Hands out pins, or raises `PinError`. Closing it switches every output off."""

    def __init__(self, factory: Any) -> None:
        self.factory = factory
        self._drivers = ExitStack()
        self._listeners: list[object] = []  # gpiozero holds them only weakly

    def output(self, wiring: Wiring | Output) -> Driver:
        return self._drivers.enter_context(closing(Driver(wiring, self.factory)))

    def switch(self, switch: Switch) -> Callable[[], bool]:
        """Reads whether it is active, bounce and all."""
        pin = self._pulled_up(switch.pin)
        if isinstance(pin, MockPin) and switch.active_when == "open":
            pin.drive_low()  # a simulated door is at rest
        return lambda: bool(pin.state) == (switch.active_when == "open")

    def on_falling_edges(self, lines: dict[int, Callable[[float], None]]) -> None:
        """Listens to all of these pins or to none.

        Each function gets the edge's time in seconds, on a thread that an exception would end.
        """
        for pin, heard in [(self._pulled_up(number), heard) for number, heard in lines.items()]:

            def listener(seconds: float, _level: object, heard: Any = heard) -> None:
                heard(seconds)

            self._listeners.append(listener)
            pin.edges = "falling"
            pin.when_changed = listener

    def close(self) -> None:
        self._drivers.close()

    def _pulled_up(self, number: int) -> Any:
        pin = self.factory.pin(number)
        pin.input_with_pull("up")
        return pin


@contextmanager
def mock_header() -> Iterator[Header]:
    with closing(MockFactory(pin_class=MockPin)) as factory, closing(Header(factory)) as header:
        yield header


@contextmanager
def real_header() -> Iterator[Header]:
    """On lgpio or not at all. Moves the working directory to the root."""
    lgpio = _import_lgpio()
    from gpiozero.pins.lgpio import LGPIOFactory

    try:
        with _header_chip(lgpio) as chip, closing(LGPIOFactory(chip)) as factory:
            factory.pin_class = _SteadyPin
            with closing(Header(factory)) as header:
                yield header
    except (lgpio.error, GPIOZeroError) as error:
        raise PinError(
            f"cannot use the GPIO pins: {error}. Check that this is a Raspberry Pi, and that this "
            "user is in the gpio group."
        ) from error


@contextmanager
def _header_chip(lgpio: Any) -> Iterator[int]:
    """The number of the header's GPIO chip, which differs between models and between kernels."""
    # Closed last: lgpio sleeps 0.1 s over each, and the failsafe must not wait for that.
    with ExitStack() as opened:
        for number in _CHIP_NUMBERS:
            try:
                handle = lgpio.gpiochip_open(number)
            except lgpio.error:
                continue
            opened.callback(lgpio.gpiochip_close, handle)
            _status, _lines, _name, label = lgpio.gpio_get_chip_info(handle)
            if label in _HEADER_LABELS:
                yield number
                return
    raise GPIOZeroError(f"no chip that opens is labelled {' or '.join(_HEADER_LABELS)}")


def _scratch_folder() -> tempfile.TemporaryDirectory[str]:
    try:
        return tempfile.TemporaryDirectory(prefix="facelatch-")
    except OSError:  # the disk is full or read-only
        return tempfile.TemporaryDirectory(prefix="facelatch-", dir="/dev/shm")


def _import_lgpio() -> Any:
    # Importing lgpio makes a FIFO in the working directory, and fails where it cannot. There is no
    # way back: under `sudo -u` the old directory may be closed to this user.
    with _scratch_folder() as scratch:
        os.chdir(scratch)
        try:
            import lgpio
        except (ImportError, OSError) as error:
            raise PinError(
                f"cannot load lgpio ({error}). On a Pi, follow `facelatch manual install`; "
                "elsewhere, use --mock-gpio."
            ) from error
        finally:
            os.chdir("/")
    return lgpio


class _SteadyPin(LocalPiPin):  # type: ignore[misc]
    """An lgpio pin that only ever has the level it was told.

    gpiozero's own pin floats when it is made and when it is closed, and goes low on becoming an
    output. Any of those can close a relay.
    """

    def __init__(self, factory: Any, info: Any) -> None:
        import lgpio

        super().__init__(factory, info)
        self._lgpio = lgpio
        self._line = (factory._handle, self._number)
        self._function: str | None = None

    def output_with_state(self, state: bool) -> None:
        # The pull is for kernels that turn a released line into an input.
        pull = self._lgpio.SET_PULL_UP if state else self._lgpio.SET_PULL_DOWN
        self._claim(self._lgpio.gpio_claim_output, int(state), pull)
        self._function = "output"

    def input_with_pull(self, pull: str) -> None:
        if self._function is None:  # the doorbell may also be the scan button
            flag = {"up": self._lgpio.SET_PULL_UP}[pull]
            self._claim(self._lgpio.gpio_claim_input, flag)
            self._function = "input"

    def _claim(self, claim: Callable[..., object], *settings: int) -> None:
        try:
            claim(*self._line, *settings)
        except self._lgpio.error as error:
            raise PinError(
                f"cannot claim GPIO {self._number}: {error.value}. Stop the program or remove the "
                "overlay that holds it, or choose another pin."
            ) from error

    def _get_function(self) -> str | None:
        return self._function

    def _get_state(self) -> bool:
        return bool(self._lgpio.gpio_read(*self._line))

    def _set_state(self, value: bool) -> None:
        self._lgpio.gpio_write(*self._line, int(value))

    def _set_edges(self, value: str) -> None:
        self._edge = {"falling": self._lgpio.FALLING_EDGE}[value]

    def _enable_event_detect(self) -> None:
        self._lgpio.gpio_claim_alert(*self._line, self._edge, self._lgpio.SET_PULL_UP)
        self._lgpio.callback(*self._line, self._edge, self._alerted)

    def _alerted(self, _chip: int, _gpio: int, level: int, nanoseconds: int) -> None:
        self._call_when_changed(nanoseconds / 1e9, level)
