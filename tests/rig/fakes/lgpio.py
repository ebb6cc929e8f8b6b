"""lgpio on a pretend Pi, which logs every level that a pin takes under $FAKE_LGPIO_DIR.

Like the real one, it makes a FIFO on import, claims outputs low unless told otherwise, and lets
one process have a line. Like a Pi's kernel, it leaves an output driven when its process dies.

It is a Pi 4, unless `board.json` gives another revision and other chips. Every chip opens, but
only the header's has the door's lines. A line is busy while another process locks `line<gpio>`.

An input is low while `grounded<gpio>` exists. Edges come down the FIFO `edges` in lgpio's own
format, and their callbacks share one thread, which an exception ends.
"""

import fcntl
import itertools
import json
import os
import struct
import threading
import time
from pathlib import Path

import gpiozero.pins.local

SET_PULL_UP, SET_PULL_DOWN, SET_PULL_NONE = 32, 64, 128
RISING_EDGE, FALLING_EDGE, BOTH_EDGES = 1, 2, 3

_BOARD = Path(os.environ["FAKE_LGPIO_DIR"])
_MODEL = {
    "revision": 0xC03111,
    "header": 0,
    "chips": {0: "pinctrl-bcm2711", 1: "raspberrypi-exp-gpio"},
}
if (_BOARD / "board.json").exists():
    _MODEL = json.loads((_BOARD / "board.json").read_text())
_LABELS = {int(number): label for number, label in _MODEL["chips"].items()}
_slots = itertools.count()
_handles = set()
_holders = {}
_holds = {}
_outputs = {}
_pulls = {}
_alerts = {}
_callbacks = []
_EDGE = struct.Struct("QBBBBI")

os.mkfifo(".lgd-nfy0")
gpiozero.pins.local.get_pi_revision = lambda: _MODEL["revision"]


class error(Exception):  # noqa: N801, N818 - lgpio's name
    def __init__(self, value):
        self.value = value

    def __str__(self):
        return repr(self.value)


def gpiochip_open(gpiochip):
    """Each opening has a handle of its own, with the chip's number in its upper half."""
    if gpiochip not in _LABELS:
        raise error("can not open gpiochip")
    _handles.add(handle := next(_slots) | gpiochip << 16)
    return handle


def gpiochip_close(handle):
    _check(handle)
    for gpio in [gpio for gpio, holder in _holders.items() if holder == handle]:
        gpio_free(handle, gpio)
    _handles.remove(handle)


def gpio_get_chip_info(handle):
    _check(handle)
    return [0, 54, f"gpiochip{handle >> 16}", _LABELS[handle >> 16]]


def gpio_free(handle, gpio):
    for claims in (_outputs, _pulls, _alerts, _holders):
        claims.pop(gpio, None)
    os.close(_holds.pop(gpio))


def gpio_claim_input(handle, gpio, lFlags=0):  # noqa: N803 - lgpio's name
    _hold(handle, gpio)
    _outputs.pop(gpio, None)
    _alerts.pop(gpio, None)
    _pulls[gpio] = {SET_PULL_UP: 1, SET_PULL_DOWN: 0}.get(lFlags, "floating")
    _log(gpio, _pulls[gpio])


def gpio_claim_alert(handle, gpio, eFlags, lFlags=0, notify_handle=None):  # noqa: N803 - likewise
    if eFlags not in (RISING_EDGE, FALLING_EDGE, BOTH_EDGES):
        raise error("bad event request")
    gpio_claim_input(handle, gpio, lFlags)  # a new claim, which keeps no earlier pull
    _alerts[gpio] = eFlags


def callback(handle, gpio, edge=RISING_EDGE, func=None):
    """As in lgpio, `edge` filters nothing: only the claim does."""
    _callbacks.append((handle >> 16, gpio, func))
    if len(_callbacks) == 1:
        os.mkfifo(fifo := _BOARD / f"edges{os.getpid()}")
        edges = os.open(fifo, os.O_RDWR)
        fifo.replace(_BOARD / "edges")
        threading.Thread(target=_call_back, args=(edges,), daemon=True).start()


def gpio_claim_output(handle, gpio, level=0, lFlags=0):  # noqa: N803 - lgpio's name
    _hold(handle, gpio)
    if gpio not in _outputs:  # claiming an output again changes nothing
        _outputs[gpio] = level
        _log(gpio, level)


def gpio_get_mode(handle, gpio):
    return 2 if gpio in _outputs else 0


def gpio_read(handle, gpio):
    if _holders.get(gpio) != handle:
        raise error("GPIO not allocated")
    if gpio in _outputs:
        return _outputs[gpio]
    if (_BOARD / f"grounded{gpio}").exists():
        return 0
    assert _pulls[gpio] != "floating", "an open contact with no pull reads as noise"
    return _pulls[gpio]


def gpio_write(handle, gpio, level):
    if _holders.get(gpio) != handle or gpio not in _outputs:
        raise error("GPIO not set as an output")
    _outputs[gpio] = int(level)
    _log(gpio, level)


def _call_back(edges):
    while True:
        nanoseconds, _, gpio, level, _, _ = _EDGE.unpack(os.read(edges, _EDGE.size))
        chip = _MODEL["header"]
        wanted = _alerts.get(gpio, 0) & (RISING_EDGE if level else FALLING_EDGE)
        for *line, func in _callbacks:
            if wanted and _pulls[gpio] == 1 and line == [chip, gpio]:  # a reader only pulls low
                func(chip, gpio, level, nanoseconds)


def _check(handle):
    if handle not in _handles:
        raise error("unknown handle")


def _hold(handle, gpio):
    _check(handle)
    assert handle >> 16 == _MODEL["header"], "this line is on another chip than the header's"
    if _holders.get(gpio) != handle:
        descriptor = os.open(_BOARD / f"line{gpio}", os.O_CREAT | os.O_RDWR)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(descriptor)
            raise error("GPIO busy") from None
        _holds[gpio], _holders[gpio] = descriptor, handle


def _log(gpio, level):
    with (_BOARD / f"levels{gpio}").open("a") as log:
        log.write(json.dumps([time.monotonic(), level]) + "\n")
