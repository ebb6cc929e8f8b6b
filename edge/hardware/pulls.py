"""The resistors that set a pin's level from power-on until the firmware has read config.txt."""

from edge.system.settings.config import Wiring

_LAST_PULLED_UP = 8


def power_on_hazard(wiring: Wiring) -> str | None:
    if (wiring.pin <= _LAST_PULLED_UP) != wiring.active_high:
        return None
    level = "high" if wiring.active_high else "low"
    return f"GPIO {wiring.pin} is pulled {level} at power-on, which can switch this relay on."


def safer_pin(wiring: Wiring) -> str:
    pin, rail = (17, "ground") if wiring.active_high else (4, "3.3 V")
    return f"Move it to GPIO {pin}, with 10 kΩ from the relay's input to {rail}."
