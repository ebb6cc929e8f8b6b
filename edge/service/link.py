"""The service's link to the control loop. This one stands for a door that is not running."""

from edge.domain.door.alarms import Trouble
from edge.domain.errors import NotRunningError
from edge.domain.events import Event
from edge.domain.live_view import Capture, View
from edge.domain.rules import Rules
from edge.service.card_wait import CardWait
from edge.service.messages.door import Status
from edge.service.messages.history import News


class Link:
    def adopt(self, rules: Rules) -> None:
        """Returns once the door is going by these."""

    def catch_up(self) -> None:
        """Returns once the door has dealt with all that was waiting for it."""

    def reload(self) -> None:
        """The model or the templates have changed."""

    def alarm(self, trouble: Trouble, cause: str | None) -> None:
        """No cause clears it."""

    def alarms(self) -> dict[str, str]:
        raise NotRunningError

    def card_wait(self) -> CardWait:
        raise NotRunningError

    def announce(self, event: Event) -> None:
        """It is in the journal already."""

    def complete(self, status: Status) -> Status:
        """Add what only the running door knows."""
        return status

    def unlock(self, by: str, deadline: float) -> None:
        """Unless the door gets to it after `deadline`, on the monotonic clock."""
        raise NotRunningError

    def relock(self) -> None:
        raise NotRunningError

    def ring(self, deadline: float) -> None:
        """`deadline` is as for `unlock`."""
        raise NotRunningError

    def events(self, after: int | None, offset: float) -> News:
        """`offset` is the door's time less the monotonic clock's."""
        raise NotRunningError

    def view(self, after: float) -> View | None:
        raise NotRunningError

    def start_capture(self) -> None:
        raise NotRunningError

    def cancel_capture(self) -> None:
        raise NotRunningError

    def capture(self) -> Capture | None:
        raise NotRunningError
