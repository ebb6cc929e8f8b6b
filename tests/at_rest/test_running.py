"""A running door that starts without its key, gets it, and has it changed."""

import hashlib
import os
import socket
import ssl
import subprocess
from contextlib import closing, suppress

import pytest

from edge.interfaces.web.tls import fingerprint
from edge.store.recipients import write_recipients
from edge.system.at_rest.record import fetch_key
from edge.system.at_rest.settings import reveal
from edge.system.errors import FacelatchError
from edge.system.settings.config import read_config
from tests.at_rest.card import contents, forget_keys, found_on_card, webhook, write_key
from tests.interfaces.mqtt.broker import Broker, program, reserved_port
from tests.interfaces.test_setup import STRIKE, TESTED_RELAY, THE_REST, lines_of
from tests.program import facelatch
from tests.rig.board import PATIENCE, wait_until
from tests.rig.porch import Porch
from tests.service.test_commands import Owner


def served_fingerprint(port):
    with suppress(OSError):
        pem = ssl.get_server_certificate(("127.0.0.1", port), timeout=5)
        return hashlib.sha256(ssl.PEM_cert_to_DER_cert(pem)).digest().hex(" ").upper()
    return None


def test_only_faces_wait_for_the_key(board, owner, stick, orl_household, empty_scene, tmp_path):
    broker, page = Broker(tmp_path), reserved_port()
    port, passwords = page.getsockname()[1], tmp_path / "passwords"
    subprocess.run(
        [program("mosquitto_passwd"), "-b", "-c", passwords, "door", "hunter2"], check=True
    )
    parts = (
        f"[journal]\nsnapshots = true\n[web]\ntls = true\nlisten = '127.0.0.1:{port}'\n[mqtt]\n"
        f"host = '127.0.0.1'\nport = {broker.guarded_port}\nusername = 'door'\n"
        "password = 'hunter2'\n"
    )
    porch = Porch(board, parts=parts)
    owner("encryption", "on")
    receiver = socket.create_server(("127.0.0.1", 0))
    receiver.settimeout(PATIENCE)
    write_recipients(board.state, [webhook(receiver.getsockname()[1], events=("clear",))])
    own = fingerprint(board.places, board.places.read_config().web)
    away = stick.rename(stick.with_name("away"))
    board.film(empty_scene)
    with page, receiver, closing(broker):
        broker.start(f"password_file {passwords}\n")
        porch.daemon = board.start(orl_household.bundle)  # which it cannot install now
        assert porch.daemon.expect("alarm")["alarm"] == "key"
        porch.enter(7)
        assert wait_until(lambda: served_fingerprint(port)) != own

        board.film(orl_household.resident_clip)
        away.replace(stick)
        porch.daemon.expect("clear", alarm="key")
        porch.daemon.expect("unlock", person="first")
        wait_until(lambda: served_fingerprint(port) == own)
        wait_until(lambda: "u'door'" in broker.log())
        with receiver.accept()[0] as call:
            assert call.recv(100).startswith(b"POST /secret-topic")

        # The stick is lost while the door has the key in memory.
        stick.unlink()
        forget_keys()
        with pytest.raises(FacelatchError, match="cannot read the key file"):
            owner("encryption", "off")
        assert owner("encryption", "status").startswith("Encryption is on")
        owner("encryption", "on", "--key-file", write_key(stick.with_name("new.key")))
        assert wait_until(lambda: porch.status().watching)
        porch.daemon.expect("ready", people=4)
    forget_keys()
    known = contents(owner.state)
    assert len(known["snapshots"]) > 3
    assert found_on_card(owner.state, known | {"camera": set()}) == set()


def test_a_key_command_that_hangs_delays_no_card(board, stick):
    porch = Porch(board)
    owner = Owner(board.state)
    owner("people", "add", "Ann", "--card", "7")
    owner("encryption", "on", "--key-command", f"timeout 10 cat {stick}")
    stick.unlink()
    os.mkfifo(stick)
    porch.daemon = board.start()
    wait_until(board.places.socket.exists)
    porch.enter(7)
    porch.leave()
    owner("people", "revoke", "Ann")
    assert porch.refusal(7) == "unknown card or PIN"


def test_a_camera_opens_with_its_encrypted_address(board, stick, rtsp_server):
    board.configure(f"[camera]\nsource = '{rtsp_server.address}'\n")
    Owner(board.state)("encryption", "on", "--key-file", stick)
    assert not Owner(board.state).holds(b"hunter")
    forget_keys()
    report = facelatch("doctor", "--state", board.state).stdout
    assert "the RTSP camera gives" in report


def test_setup_offers_it_and_saves_no_password_readably(tmp_path, stick, refusing_port):
    address = f"rtsp://door:hunter2@127.0.0.1:{refusing_port}/door"
    camera = ["rtsp", address, "yes", "", "", ""]
    key = ["yes", "file", tmp_path / "key", "yes", "file", stick]
    answers = lines_of(*camera, *STRIKE, *TESTED_RELAY, *THE_REST, *key)
    result = facelatch("setup", "--state", tmp_path / "new", "--mock-gpio", input=answers)
    assert result.returncode == 0, result
    assert "own card" in result.stdout
    assert "is on, with the key file" in Owner(tmp_path / "new")("encryption", "status")
    assert not Owner(tmp_path / "new").holds(b"hunter2")
    fetch_key(tmp_path / "new")
    assert reveal(read_config(tmp_path / "new/door.toml").camera.source) == address
