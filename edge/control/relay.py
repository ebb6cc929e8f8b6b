"""The relay. No other file touches a pin."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from gpiozero import GPIOZeroError, OutputDevice
from gpiozero.pins.local import LocalPiPin
from gpiozero.pins.mock import MockFactory, MockPin

from edge.config import Wiring
from edge.errors import FacelatchError


class RelayError(FacelatchError):
    """The pin cannot be claimed or driven."""


class Relay:
    """Off from the moment it is made."""

    def __init__(self, wiring: Wiring, pin_factory: Any) -> None:
        self._device = OutputDevice(
            wiring.pin, active_high=wiring.active_high, initial_value=False, pin_factory=pin_factory
        )

    @property
    def is_on(self) -> bool:
        """Read back from the pin."""
        return bool(self._device.is_active)

    def on(self) -> None:
        self._device.on()

    def off(self) -> None:
        self._device.off()

    def close(self) -> None:
        self.off()  # gpiozero's close() does not
        self._device.close()


@contextmanager
def mock_relay(wiring: Wiring) -> Iterator[Relay]:
    with closing(Relay(wiring, MockFactory(pin_class=MockPin))) as relay:
        yield relay


@contextmanager
def real_relay(wiring: Wiring) -> Iterator[Relay]:
    """On lgpio or not at all. Moves the working directory to the root."""
    lgpio = _import_lgpio()
    from gpiozero.pins.lgpio import LGPIOFactory

    try:
        with closing(LGPIOFactory()) as factory:
            factory.pin_class = _SteadyPin
            with closing(Relay(wiring, factory)) as relay:
                yield relay
    except (lgpio.error, GPIOZeroError) as error:
        raise RelayError(
            f"cannot drive GPIO {wiring.pin}: {error}. Check that this is a Raspberry Pi, that "
            "this user is in the gpio group, and that nothing else uses the pin."
        ) from error


def _import_lgpio() -> Any:
    # Importing lgpio makes a FIFO in the working directory, and fails where it cannot. There is no
    # way back: under `sudo -u` the old directory may be closed to this user.
    with tempfile.TemporaryDirectory(prefix="facelatch-") as scratch:
        os.chdir(scratch)
        try:
            import lgpio
        except (ImportError, OSError) as error:
            raise RelayError(
                f"cannot load lgpio ({error}). On a Pi, follow docs/install.md; elsewhere, use "
                "--mock-gpio."
            ) from error
        finally:
            os.chdir("/")
    return lgpio


class _SteadyPin(LocalPiPin):  # type: ignore[misc]
    """An lgpio output that only ever has the level it was told.

    gpiozero's own pin floats when it is made and when it is closed, and goes low on becoming an
    output. Any of those can close a relay.
    """

    def __init__(self, factory: Any, info: Any) -> None:
        import lgpio

        super().__init__(factory, info)
        self._lgpio = lgpio
        self._line = (factory._handle, self._number)

    def output_with_state(self, state: bool) -> None:
        # The pull is for kernels that turn a released line into an input.
        pull = self._lgpio.SET_PULL_UP if state else self._lgpio.SET_PULL_DOWN
        self._lgpio.gpio_claim_output(*self._line, int(state), pull)

    def _get_function(self) -> str:
        return "output"

    def _get_state(self) -> bool:
        return bool(self._lgpio.gpio_read(*self._line))

    def _set_state(self, value: bool) -> None:
        self._lgpio.gpio_write(*self._line, int(value))
