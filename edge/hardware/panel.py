"""Everything that is wired to the header, by what it is for."""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

from edge.hardware.claims import Claim
from edge.hardware.pins import Header
from edge.hardware.switches import POLL_SECONDS, Switches
from edge.system.settings.config import Config, Output, Wiring

_IDLE_SECONDS = 0.1


class Relay(Protocol):
    @property
    def is_on(self) -> bool: ...

    def set(self, on: bool) -> None: ...


class ClaimedOutput:
    """An output that reads as off, and ignores orders, until its pin is claimed."""

    def __init__(self, header: Header, wiring: Wiring | Output) -> None:
        self.claim = Claim(partial(header.output, wiring))

    @property
    def is_on(self) -> bool:
        return self.claim.held is not None and self.claim.held.is_on

    def set(self, on: bool) -> None:
        if self.claim.held:
            self.claim.held.set(on)


class Panel:
    def __init__(self, header: Header, relay: Relay | None, config: Config) -> None:
        """A door with a smart lock has no relay."""
        self.relay = relay
        self._outputs = {
            name: ClaimedOutput(header, part) for name, part in config.outputs().items()
        }
        self._shown = dict.fromkeys(self._outputs, False)
        inputs = {
            name: Claim(partial(header.switch, part)) for name, part in config.switches().items()
        }
        self.switches = Switches({name: partial(_read, claim) for name, claim in inputs.items()})
        self.claims: dict[str, Claim[Any]] = {
            **inputs,
            **{name: output.claim for name, output in self._outputs.items()},
        }
        self.period = POLL_SECONDS if self.claims else _IDLE_SECONDS

    @property
    def has_signals(self) -> bool:
        return bool(self._outputs)

    @property
    def relay_is_on(self) -> bool | None:
        return self.relay.is_on if self.relay else None

    def release(self, released: bool) -> None:
        """Compared with the pin itself, so a level that has slipped is put right."""
        if self.relay and self.relay.is_on != released:
            self.relay.set(released)

    def show(self, levels: dict[str, bool]) -> None:
        for name, output in self._outputs.items():
            if output.claim.held and self._shown[name] != levels[name]:
                self._shown[name] = levels[name]
                output.set(levels[name])


def _read(claim: Claim[Callable[[], bool]]) -> bool | None:
    """A pin that cannot be read means nothing: neither a fire nor an open door."""
    return claim.held() if claim.held else None
