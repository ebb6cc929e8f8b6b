"""An OSDP reader, played by libosdp's own peripheral."""

import binascii
import io
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress

import pytest
from osdp import BuzzerControlCode, LEDColor, commands

from edge.domain.door.cues import DENIED, KEY, TURN, Cue, Signals
from edge.hardware.host import Host
from edge.hardware.osdp import session
from edge.hardware.osdp.signals import commands_for
from edge.interfaces.doctor.door_state import DoorState
from edge.interfaces.doctor.reader import check_reader
from edge.interfaces.setup.draft import Draft
from edge.interfaces.setup.job import Job
from edge.interfaces.setup.parts import choose_parts
from edge.store.reader_key import NoKeyError, ReaderKey
from edge.system.errors import FacelatchError
from edge.system.places import Places
from edge.system.settings.config import Config
from edge.system.settings.osdp import OsdpSettings
from tests.rig.board import LATENESS, wait_until
from tests.rig.osdp_reader import ADDRESS, Cable, Peripheral
from tests.rig.porch import Porch

CARD = "1" + f"{1:08b}" + f"{1:016b}" + "0"
UID = f"{0x04A22B1A7C5D80:056b}"


@pytest.fixture
def cable(tmp_path):
    cable = Cable(tmp_path / "ttyUSB0")
    cable.settings = OsdpSettings(str(cable.device), ADDRESS)
    yield cable
    cable.unplug()


@pytest.fixture
def fit(cable):
    """Puts a reader on the cable, in place of the last one."""
    with ExitStack() as fitted:

        def fit(*key, **options):
            fitted.close()
            reader = Peripheral(cable, *key, **options)
            fitted.callback(reader.remove)
            return reader

        yield fit


def keyed(state):
    state.mkdir(exist_ok=True)
    key = ReaderKey(state).prepare()
    ReaderKey(state).adopt()
    return key


def start(board, cable):
    porch = Porch(board, parts=f'[osdp]\ndevice = "{cable.device}"\naddress = {ADDRESS}\n')
    porch.start("fault")
    porch.add("Ann", "1:1", pin="493817")
    return porch


def decision(porch):
    event = porch.daemon.expect("unlock", "deny")
    return event["event"], event["reason"]


def ready(porch, reader):
    wait_until(lambda: any(isinstance(each, commands.LED) for each in reader.commands))
    reader.await_polls()
    assert not {"reader", "reader tamper"} & porch.status().alarms.keys()


def child_of(porch):
    command = ["pgrep", "-P", str(porch.daemon.process.pid), "-f", "edge.hardware.osdp"]
    return int(subprocess.check_output(command))


def test_cards_keys_light_buzzer_tamper_and_silence(board, cable, fit):
    reader = fit(keyed(board.state))
    porch = start(board, cable)
    porch.add("Bob", "04:A2:2B:1A:7C:5D:80")
    ready(porch, reader)

    reader.show_card(UID)
    assert porch.daemon.expect("unlock", "deny")["person"] == "Bob"
    wait_until(lambda: any(isinstance(each, commands.Buzzer) for each in reader.commands))
    porch.pulse_length()
    reader.type_keys(b"12\x7f493817\x0d")
    assert decision(porch) == ("unlock", "pin")
    lights = [each.permanent.on_color for each in reader.commands if isinstance(each, commands.LED)]
    assert LEDColor.Green in lights
    assert b"493817" not in cable.traffic
    assert bytes.fromhex("04A22B1A7C5D80") not in cable.traffic
    reader.show_card(CARD[:-1] + "1")
    while "26 bits with bad parity" not in porch.daemon.expect("fault")["cause"]:
        pass

    mark = porch.mark()
    reader.tamper(True)
    reader.show_card(CARD)
    porch.daemon.expect("alarm", alarm="reader tamper")
    reader.tamper(False)
    porch.daemon.expect("clear", alarm="reader tamper")

    cable.is_cut = True
    reader.show_card(CARD)  # the reader keeps it until it is next polled
    assert "stopped answering" in porch.daemon.expect("alarm", alarm="reader")["cause"]
    cable.is_cut = False
    assert decision(porch) == ("deny", "stale")
    assert "unlock" not in porch.daemon.kinds()[mark:]
    ready(porch, reader)
    reader.show_card(CARD)
    assert decision(porch) == ("unlock", "card")


def test_a_swapped_reader_or_a_stopped_process_opens_nothing_and_the_way_out_works(
    board, cable, fit
):
    key = keyed(board.state)
    reader = fit(key)
    porch = start(board, cable)
    ready(porch, reader)

    new = fit(is_new=True)
    new.show_card(CARD)
    assert "swapped" in porch.daemon.expect("alarm", alarm="reader tamper")["cause"]
    assert not new.commands  # least of all a key
    reader = fit(key)
    porch.daemon.expect("clear", alarm="reader tamper")
    ready(porch, reader)
    assert "unlock" not in porch.daemon.kinds()

    os.kill(child_of(porch), signal.SIGSTOP)
    reader.show_card(CARD)
    assert porch.leave() < porch.pulse + LATENESS
    assert "process" in porch.daemon.expect("alarm", alarm="reader")["cause"]
    assert decision(porch) == ("deny", "stale")
    ready(porch, reader)
    cable.unplug()
    assert str(cable.device) in porch.daemon.expect("alarm", alarm="reader")["cause"]


@pytest.mark.parametrize("options", [{}, {"is_new": True}, {"key": bytes(range(16))}])
def test_nothing_but_the_doors_key_will_do(cable, fit, options):
    reader = fit(**options)
    with pytest.raises(session.WrongKeyError):
        session.try_key(cable.settings, os.urandom(16))
    assert not reader.commands


def test_a_card_in_plain_text_before_the_handshake_is_not_heard(cable):
    heard = []
    link = session.Session(cable.settings, lambda message, time: heard.append(message))
    body = bytes([0x50, 0, 1, 26, 0]) + int(CARD.ljust(32, "0"), 2).to_bytes(4, "big")
    packet = bytes([0x53, 0x80 | ADDRESS, len(body) + 7, 0, 0x04]) + body
    with link.connected(os.urandom(16)):
        wait_until(lambda: cable.read(100))
        cable.write(b"\xff" + packet + binascii.crc_hqx(packet, 0x1D0F).to_bytes(2, "little"))
        passed_on = wait_until(lambda: link._panel.get_event(ADDRESS, timeout=-1))
    assert passed_on.bits == 26
    assert not heard


def set_up(places, monkeypatch, *answers):
    typed = "".join(f"{answer}\n" for answer in ("osdp", *answers))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
    job = Job(places, Draft(places.config), mock_gpio=True)
    with suppress(EOFError):
        choose_parts(job)
    return job.draft.config.osdp


def examined(places, settings):
    [check] = check_reader(DoorState(places, Host(), Config(osdp=settings), None, in_use=False))
    return check


def test_setup_gives_each_reader_its_own_key_and_the_doctor_tries_it(
    tmp_path, cable, fit, monkeypatch, capsys
):
    places, keys = Places.of(tmp_path), []
    assert "no key yet" in examined(places, cable.settings).finding
    for _ in range(2):
        reader = fit(is_new=True)
        answers = "ttyUSB0", cable.device, 127, ADDRESS, 1200, "", "yes"
        assert set_up(places, monkeypatch, *answers) == cable.settings
        keys += [each.data for each in reader.commands if isinstance(each, commands.Keyset)]
        assert ReaderKey(tmp_path).load() == keys[-1]
    assert len(set(keys)) == 2
    assert (tmp_path / "reader-key.json").stat().st_mode & 0o777 == 0o600
    assert examined(places, cable.settings).result == "ok"
    set_up(places, monkeypatch, cable.device, ADDRESS, "")
    assert "has this door's key" in capsys.readouterr().out

    fit(keys[0])
    assert "swapped" in examined(places, cable.settings).finding
    set_up(places, monkeypatch, cable.device, ADDRESS, "", "yes")
    assert "takes no key" in capsys.readouterr().out
    assert ReaderKey(tmp_path).load() == keys[-1]


def test_a_wrong_device_address_or_key_file_is_named(tmp_path, cable, fit, monkeypatch):
    key = keyed(tmp_path)
    fit(key)
    monkeypatch.setattr(session, "_SILENCE_SECONDS", 0.3)
    for settings, cause in [
        (OsdpSettings(str(tmp_path / "ttyUSB1")), "ttyUSB1: No such file"),
        (OsdpSettings(str(tmp_path / "reader-key.json")), "no serial port"),
        (OsdpSettings(str(cable.device), 8), "does not answer at address 8 and 9600 baud"),
    ]:
        with pytest.raises(FacelatchError, match=cause):
            session.try_key(settings, key)
    (tmp_path / "reader-key.json").write_text('{"version": 1, "key": ""}')
    with pytest.raises(NoKeyError, match="damaged"):
        ReaderKey(tmp_path).load()


def test_without_the_library_one_line_says_what_to_install(tmp_path, cable, monkeypatch):
    keyed(tmp_path)
    monkeypatch.setitem(sys.modules, "edge.hardware.osdp.session", None)
    assert "libosdp[serial]" in examined(Places.of(tmp_path), cable.settings).remedy


def test_the_reader_times_the_cues_and_the_siren_ends():
    calm = Signals(Cue(), 0.0, Cue(red_led="."), released=False)
    light, buzzer = commands_for(calm._replace(cue=DENIED, began=time.monotonic()), calm)
    assert (light.temporary.on_color, light.temporary.timer_count) == (LEDColor.Red, 15)
    assert (buzzer.on_count, buzzer.off_count, buzzer.rep_count) == (1, 1, 3)
    light, _ = commands_for(calm._replace(cue=TURN, began=1.0), calm)
    assert (light.temporary.on_color, light.temporary.off_color) == (LEDColor.Green, LEDColor.Red)
    assert not list(commands_for(calm._replace(cue=KEY, began=1.0), calm))
    loud = calm._replace(resting=Cue(red_led="#####.....", buzzer="#####....."))
    assert list(commands_for(loud, calm))[-1].rep_count == 60
    assert list(commands_for(calm, loud))[-1].control_code == BuzzerControlCode.Off
