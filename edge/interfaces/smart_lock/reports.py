"""Reading what the lock says, and wording what is wrong with it."""

from edge.domain.bolt import BoltState
from edge.domain.door.bolt_driver import OPENED_LATE, Failure
from edge.interfaces.mqtt.values import quoted, value_in
from edge.system.settings.smart_lock import LockProtocol

_ZWAVE_JAMMED = "11"  # in the Notification command class, under Access Control


class Reports:
    def __init__(self, protocol: LockProtocol) -> None:
        self._protocol = protocol
        self._states = (
            dict.fromkeys(protocol.state_locked, BoltState.LOCKED)
            | dict.fromkeys(protocol.state_unlocked, BoltState.UNLOCKED)
            | dict.fromkeys(protocol.state_jammed, BoltState.JAMMED)
        )
        self._puzzle: str | None = None
        """What was wrong with the last report. Locks also report their battery, or that they are
        moving, so it is told only if no better report comes."""

    def state_in(self, payload: bytes) -> BoltState | None:
        topic, key = self._protocol.state_topic, self._protocol.state_key
        value = value_in(payload, key)
        if value is None:
            self._puzzle = f"its reports on {topic} are not JSON with {key!r}. Check `state_key`."
        elif value not in self._states:
            self._puzzle = (
                f"it reports {quoted(value)} on {topic}. Check `state_key`, `state_locked` and "
                "`state_unlocked`."
            )
        else:
            self._puzzle = None
            return self._states[value]
        return None

    def tells_of_jam(self, payload: bytes) -> bool:
        return value_in(payload, self._protocol.state_key) == _ZWAVE_JAMMED

    def why_silent(self) -> str:
        commands, states = self._protocol.command_topic, self._protocol.state_topic
        return self._puzzle or (
            f"it does not answer on {states}. Check its battery, its bridge, the topics, and "
            f"that the broker lets the door write {commands}."
        )

    def cause(self, failure: Failure) -> str:
        return {
            Failure.LATE: OPENED_LATE,
            Failure.JAMMED: "the bolt is jammed. Check that the door is shut, and the battery.",
            Failure.SILENT: self.why_silent(),
            Failure.NOT_LOCKED: "it has not locked. Check the bolt, and `payload_lock`.",
            Failure.NOT_UNLOCKED: "it did not unlock. Check the bolt, and `payload_unlock`.",
        }[failure]
