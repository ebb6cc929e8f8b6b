"""One connection to the reader, from the handshake to the first thing that goes wrong.

libosdp would notice silence after 8 s and try again after 5 minutes, so each try starts afresh.
"""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

import osdp
from osdp import Capability, NotificationType, StatusReportType, commands, events

from edge.domain.door.cues import Signals
from edge.hardware.frames import decode
from edge.hardware.osdp.port import Port
from edge.hardware.osdp.signals import commands_for
from edge.hardware.reader import Health, Hear, Key, Message, Unreadable
from edge.system.errors import FacelatchError
from edge.system.settings.osdp import OsdpSettings

STEP_SECONDS = 0.02
_SILENCE_SECONDS = 3.0  # libosdp repeats a lost packet once a second
_KEYS = {0x7F: "*", 0x0D: "#"} | {ord(label): label for label in "0123456789*#"}
_TAMPERED = "the reader's tamper switch is active. Look at the reader."
_WRONG_KEY = (
    "the reader does not have this door's key, so it has been swapped or reset. If that was you, "
    "run `sudo facelatch setup`."
)


class WrongKeyError(FacelatchError):
    """The reader answers, but Secure Channel does not come up."""


class Session:
    """The private methods run on libosdp's thread, in the order of what happens on the wire."""

    def __init__(self, settings: OsdpSettings, hear: Hear) -> None:
        self._settings = settings
        self._hear = hear
        self.is_ready = False
        """Secure Channel is up, and the reader has been asked about its tamper switch."""
        self._is_identified = self._has_ended = self._was_secure = self._is_installing = False
        self._is_asked = self._is_secure = self._is_tampered = False
        self._packet, self._sent_at = b"", time.monotonic()
        self._was_idle = False
        """The packet in hand is a poll, and nothing has come in answer."""
        self._emptied_at = 0.0
        """The reader had nothing to tell then. It stores what it reads while nobody polls it, so
        this is the earliest that the next card can have been shown."""
        self._shown: Signals | None = None
        self._unfinished: list[osdp.Command] = []

    @contextmanager
    def connected(self, key: bytes, *, installing: bool = False) -> Iterator[None]:
        """`installing` lets libosdp use the standard's default key to give the reader this one."""
        self._is_installing = installing
        settings, flags = self._settings, [osdp.LibFlag.EnableNotification]
        flags += [] if installing else [osdp.LibFlag.EnforceSecure]
        self._port = Port(settings, self._sending)
        with closing(self._port):
            reader = osdp.PDInfo(settings.address, self._port, key, "", flags)
            reader.baud_rate = settings.baud
            self._panel = osdp.ControlPanel(
                [reader], osdp.LogLevel.Emergency, self._received, self._finished
            )
            self._panel.start()
            try:
                yield
            finally:
                self._has_ended = True
                self._panel.teardown()

    def attend(self, signals: Signals | None) -> None:
        """Call it every `STEP_SECONDS`. It raises `FacelatchError` once the session is over."""
        self._check()
        address = self._settings.address
        while self._panel.get_event(address, timeout=-1):  # libosdp also keeps each in a queue
            pass
        if not (self._is_secure and self._panel.is_online(address)):
            return
        if not self._is_asked:
            self._is_asked = self._submit(commands.Status(type=StatusReportType.Local))
        # Commands go before polls, so wait for a poll in between, or cards would starve.
        elif signals and signals != self._shown and self._was_idle and not self._unfinished:
            for command in commands_for(signals, self._shown):
                is_light = isinstance(command, commands.LED)
                part = Capability.LEDControl if is_light else Capability.AudibleControl
                if all(self._panel.check_capability(address, part)):
                    self._submit(command)
            self._shown = signals

    def _check(self) -> None:
        settings = self._settings
        if self._port.failure:
            raise FacelatchError(self._port.failure)
        is_silent = time.monotonic() - self._sent_at > _SILENCE_SECONDS
        if not (is_silent or self._has_ended):
            return
        if self._was_secure:
            cause = "has stopped answering" if is_silent else "has broken off the connection"
            raise FacelatchError(f"the reader {cause}. Check its power and its cable.")
        if self._is_identified and not is_silent:
            raise WrongKeyError(_WRONG_KEY)
        cause = "sends only noise" if self._port.has_heard else "does not answer"
        raise FacelatchError(
            f"the reader {cause} at address {settings.address} and {settings.baud} baud on "
            f"{settings.device}. Check those, its power, and that A and B are not swapped."
        )

    def _submit(self, command: osdp.Command) -> bool:
        with self._panel.lock:
            if is_taken := self._panel.submit_command(self._settings.address, command):
                self._unfinished.append(command)
        return is_taken

    def _sending(self, packet: bytes) -> None:
        """libosdp repeats a packet unchanged until it gets a valid answer."""
        if packet == self._packet:
            return
        if self._was_idle:
            if not self._emptied_at:  # only from now on does a card open the door
                self._tell_health()
            self._emptied_at = self._sent_at
        self._packet, self._sent_at = packet, time.monotonic()
        self._was_idle = self.is_ready and not self._unfinished

    def _finished(self, _: int, command: osdp.Command, status: osdp.CompletionStatus) -> None:
        self._unfinished = self._unfinished[1:]
        if isinstance(command, commands.Status) and self._is_secure and not self._has_ended:
            self.is_ready = True

    def _received(self, _: int, event: osdp.Event) -> int:
        self._was_idle = False
        if isinstance(event, events.Notification):
            self._notified(event)
        # libosdp also passes on what comes in plain text before the handshake.
        elif self._is_secure and not self._has_ended:
            if isinstance(event, events.Status) and event.type == StatusReportType.Local:
                self._is_tampered = bool(event.report[0])
                if self._is_tampered or self._emptied_at:
                    self._tell_health()
            elif not self._is_tampered:
                for message in _messages_in(event):
                    self._hear(message, self._emptied_at)
        return 0

    def _notified(self, note: events.Notification) -> None:
        if note.type is NotificationType.PdId:
            self._is_identified = True
        elif note.type is NotificationType.SecureChannelStatus:
            self._is_secure = note.active and not note.scbk_d
            self._was_secure |= self._is_secure
            self._has_ended |= not (note.active or self._is_installing)
        elif note.type is NotificationType.PeripheralDeviceStatus:
            self._has_ended |= not (note.online and self._is_secure)

    def _tell_health(self) -> None:
        self._hear(Health(tamper=_TAMPERED if self._is_tampered else None), time.monotonic())


def _messages_in(event: osdp.Event) -> Iterator[Message]:
    if isinstance(event, events.CardRead):
        yield decode("".join(f"{byte:08b}" for byte in event.data)[: event.bits or 0])
    elif isinstance(event, events.KeyPress):
        for code in event.data:
            yield Key(_KEYS[code]) if code in _KEYS else Unreadable("an unknown key")


def try_key(settings: OsdpSettings, key: bytes, *, installing: bool = False) -> None:
    """Returns once Secure Channel is up under this key, or else raises `FacelatchError`."""
    session = Session(settings, lambda message, time: None)
    with session.connected(key, installing=installing):
        while not session.is_ready:
            session.attend(None)
            time.sleep(STEP_SECONDS)
