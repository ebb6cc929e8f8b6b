"""A hub with no door of its own, and doors on pretend boards, around a real nats-server."""

import shutil
import socket
import time

import pytest

from edge.interfaces.client.connection import Client
from edge.service.messages.site import GetSite, SiteStatus
from tests.rig import board as boards
from tests.rig.board import Board
from tests.rig.porch import Porch
from tests.service.test_commands import Owner


def wait_until(condition):
    """With pauses, because each look costs far more than a door's own work."""
    return boards.wait_until(lambda: condition() or time.sleep(0.15))


def spare_address():
    """For a broker."""
    if not shutil.which("nats-server"):
        pytest.skip("needs Debian's nats-server")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return f"127.0.0.1:{spare.getsockname()[1]}"


class Site:
    def __init__(self, folder):
        self.address = spare_address()
        self.folder, self.boards = folder, []
        self.new_hub("hub")
        self.hub("site", "create", "--listen", self.address)

    def board(self, name):
        (self.folder / name).mkdir()
        self.boards.append(Board(self.folder / name))
        return self.boards[-1]

    def new_hub(self, name):
        self.hub_board = self.board(name)
        self.hub = Owner(self.hub_board.state)

    def start_hub(self):
        self.hub_board.places.socket.unlink(missing_ok=True)
        self.daemon = self.hub_board.start()
        wait_until(self.hub_board.places.socket.exists)

    def kill_hub(self):
        self.daemon.process.kill()
        self.daemon.process.wait()
        wait_until(lambda: not self.broker_answers())

    def broker_answers(self):
        host, port = self.address.split(":")
        with socket.socket() as probe:
            return probe.connect_ex((host, int(port))) == 0

    def porch(self, name):
        porch = Porch(self.board(name))
        porch.say = Owner(porch.board.state)
        porch.start("fault")
        return porch

    def join(self, porch, name, *options):
        code = self.hub("site", "invite", name, *options)
        return porch.say("site", "join", "-", typed=code)

    def doors(self):
        return {door["name"]: door for door in self.hub.lines("site", "status")}

    def settle(self, *names):
        def confirmed():
            doors = Client(self.hub_board.places).ask(GetSite(), SiteStatus).doors
            return {door.name for door in doors if door.confirmed}

        wait_until(lambda: confirmed().issuperset(names))

    def switch_off(self):
        for board in self.boards:
            board.switch_off()
