"""The GPIO header. No other file touches a pin."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from gpiozero import GPIOZeroError, OutputDevice
from gpiozero.pins.local import LocalPiPin
from gpiozero.pins.mock import MockFactory, MockPin

from edge.config import Output, Switch, Wiring
from edge.errors import FacelatchError


class PinError(FacelatchError):
    """A pin cannot be claimed or driven."""


class Driver:
    """An output, off from the moment it is made."""

    def __init__(self, wiring: Wiring | Output, pin_factory: Any) -> None:
        self._device = OutputDevice(
            wiring.pin, active_high=wiring.active_high, initial_value=False, pin_factory=pin_factory
        )

    @property
    def is_on(self) -> bool:
        """Read back from the pin."""
        return bool(self._device.is_active)

    def set(self, on: bool) -> None:
        self._device.value = on

    def close(self) -> None:
        self.set(False)  # gpiozero's close() does not
        self._device.close()


class Header:
    """Hands out pins. Closing it switches every output off."""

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

    def on_falling_edge(self, number: int, heard: Callable[[float], None]) -> None:
        """`heard` gets the edge's time in seconds, on a thread that an exception would end."""

        def listener(seconds: float, _level: object) -> None:
            heard(seconds)

        self._listeners.append(listener)
        pin = self._pulled_up(number)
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
        with closing(LGPIOFactory()) as factory:
            factory.pin_class = _SteadyPin
            with closing(Header(factory)) as header:
                yield header
    except (lgpio.error, GPIOZeroError) as error:
        raise PinError(
            f"cannot use the GPIO pins: {error}. Check that this is a Raspberry Pi, that this "
            "user is in the gpio group, and that nothing else uses the door's pins."
        ) from error


def _import_lgpio() -> Any:
    # Importing lgpio makes a FIFO in the working directory, and fails where it cannot. There is no
    # way back: under `sudo -u` the old directory may be closed to this user.
    with tempfile.TemporaryDirectory(prefix="facelatch-") as scratch:
        os.chdir(scratch)
        try:
            import lgpio
        except (ImportError, OSError) as error:
            raise PinError(
                f"cannot load lgpio ({error}). On a Pi, follow docs/install.md; elsewhere, use "
                "--mock-gpio."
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
        self._lgpio.gpio_claim_output(*self._line, int(state), pull)
        self._function = "output"

    def input_with_pull(self, pull: str) -> None:
        if self._function is None:  # the doorbell may also be the scan button
            flag = {"up": self._lgpio.SET_PULL_UP}[pull]
            self._lgpio.gpio_claim_input(*self._line, flag)
            self._function = "input"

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
