"""The Pi's own settings and health."""

import re
from collections.abc import Iterator

from edge.hardware.boot import BOOT_CONFIG, locks_at_boot
from edge.hardware.host import Host
from edge.interfaces.doctor.check import Check
from edge.interfaces.doctor.door_state import DoorState
from edge.system.processes import output_of
from edge.system.settings.config import Wiring

# The firmware's flags: what holds now, and the same 16 bits higher for "since boot".
_UNDER_VOLTAGE, _SLOWED, _SINCE_BOOT = 0b0001, 0b1110, 16
_WATCHDOG = "/sys/class/watchdog/watchdog0"
_NEVER = ("", "0", "off", "infinity", str(2**64 - 1))
_SUPPLY = "Use the official supply and a short cable, and never power the lock from the Pi."


def check_board(door: DoorState) -> Iterator[Check]:
    host = door.host
    if not host.is_pi and door.config and door.config.smart_lock:
        return  # such a door needs no Pi
    if not host.is_pi:
        finding = "not a Raspberry Pi, so boot settings, watchdog and power are not checked."
        yield Check("board", "warn", finding, "Run this on the door's Pi.")
        return
    relay = door.config.relay if door.config else None
    if relay and relay.pin is not None and relay.active_high is not None:
        yield _boot_level(host, Wiring(relay.pin, relay.active_high))
    yield from (_freed_pins(host), _watchdog(host), _power(host))


def _boot_level(host: Host, wiring: Wiring) -> Check:
    text = host.read(BOOT_CONFIG)
    if text is None:
        remedy = "Mount the boot partition, and run: sudo facelatch doctor"
        return Check("boot level", "warn", f"cannot read {host.boot_config}.", remedy)
    if locks_at_boot(text, wiring):
        return Check("boot level", "ok", f"config.txt keeps the relay on GPIO {wiring.pin} off.")
    finding = f"config.txt is not sure to keep the relay on GPIO {wiring.pin} off."
    return Check("boot level", "fail", finding, "Run `sudo facelatch setup`, then reboot.")


def _freed_pins(host: Host) -> Check:
    # One kernel can have both drivers. The header is on RP1 from the Pi 5 on.
    has_rp1 = re.search(r"(Pi|Module) 5", host.read("/proc/device-tree/model") or "")
    flag = "/sys/module/pinctrl_{}/parameters/persist_gpio_outputs"
    persists = host.read(flag.format("rp1" if has_rp1 else "bcm2835"))
    if persists == "N":
        return Check("freed pins", "ok", "the kernel lets go of a dead process's pins.")
    remedy = "Run `sudo facelatch setup`, then reboot." if persists else "Upgrade the kernel."
    finding = "persist_gpio_outputs is not off, so after a crash only the failsafe locks the door."
    return Check("freed pins", "warn", finding, remedy)


def _watchdog(host: Host) -> Check:
    """systemd goes on reporting a time that the kernel has refused, so that proves nothing."""
    asked = _manager_property("RuntimeWatchdogUSec")
    if state := host.read(f"{_WATCHDOG}/state"):
        armed, span = state == "active", f"{host.read(f'{_WATCHDOG}/timeout')} s"
    else:  # a kernel may be built without those files; systemd pings only what it has armed
        pinged = _manager_property("WatchdogLastPingTimestampMonotonic") not in _NEVER
        armed, span = pinged and asked not in _NEVER, asked
    if armed:
        return Check("watchdog", "ok", f"armed: the hardware restarts a frozen Pi after {span}.")
    if asked in _NEVER:
        finding = "no hardware watchdog is set, so a frozen Pi stays frozen."
        return Check("watchdog", "warn", finding, "Run `sudo facelatch-installer`, then reboot.")
    finding = f"systemd asks for {asked}, but no watchdog is armed, so a frozen Pi stays frozen."
    remedy = "Older kernels refuse over 15 s. Upgrade or run `sudo facelatch-installer`; reboot."
    return Check("watchdog", "warn", finding, remedy)


def _manager_property(name: str) -> str:
    return output_of("systemctl", "show", f"--property={name}", "--value")


def _power(host: Host) -> Check:
    flags = _firmware_flags(host)
    if flags is None:
        return Check("power", "warn", "not checked: cannot ask the firmware.", "Use sudo.")
    ever = flags | flags >> _SINCE_BOOT
    if flags & _UNDER_VOLTAGE:
        return Check("power", "fail", "the voltage is too low now.", _SUPPLY)
    if ever & _UNDER_VOLTAGE:
        return Check("power", "warn", "the voltage has dipped since boot.", _SUPPLY)
    if ever & _SLOWED:
        remedy = "Add a heat sink or vents, and keep the case out of the sun."
        return Check("power", "warn", "the processor has been throttled since boot.", remedy)
    return Check("power", "ok", "no under-voltage or throttling since boot.")


def _firmware_flags(host: Host) -> int | None:
    text = output_of("vcgencmd", "get_throttled") or host.read(
        "/sys/devices/platform/soc/soc:firmware/get_throttled"
    )
    found = re.fullmatch(r"(?:throttled=0x)?([0-9a-fA-F]+)", text or "")
    return int(found[1], 16) if found else None
