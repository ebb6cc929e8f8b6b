import pytest

from tests.interfaces.mqtt.broker import Broker
from tests.rig.board import Board


@pytest.fixture
def broker(tmp_path):
    broker = Broker(tmp_path)
    yield broker
    broker.close()


@pytest.fixture
def new_board(tmp_path):
    boards = []

    def new_board():
        (folder := tmp_path / f"pi{len(boards)}").mkdir()
        boards.append(Board(folder))
        return boards[-1]

    yield new_board
    for board in boards:
        board.switch_off()
