"""Everything that is wired to the header, by what it is for."""

from edge.config import Config
from edge.control.pins import Driver, Header
from edge.control.switches import POLL_SECONDS, Switches

_IDLE_SECONDS = 0.1


class Panel:
    def __init__(self, header: Header, relay: Driver, config: Config) -> None:
        self.relay = relay
        self._outputs = {name: header.output(part) for name, part in config.outputs().items()}
        self._shown = dict.fromkeys(self._outputs, False)
        readers = {name: header.switch(part) for name, part in config.switches().items()}
        self.switches = Switches(readers)
        self.period = POLL_SECONDS if readers or self._outputs else _IDLE_SECONDS

    @property
    def has_signals(self) -> bool:
        return bool(self._outputs)

    def release(self, released: bool) -> None:
        """Compared with the pin itself, so a level that has slipped is put right."""
        if self.relay.is_on != released:
            self.relay.set(released)

    def show(self, levels: dict[str, bool]) -> None:
        for name, output in self._outputs.items():
            if self._shown[name] != levels[name]:
                self._shown[name] = levels[name]
                output.set(levels[name])
