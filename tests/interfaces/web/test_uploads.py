import io

import pytest
from flask import Flask, request

from edge.domain.errors import NotABackupError
from edge.interfaces.web.site import Site
from edge.interfaces.web.uploads import SpoolingRequest
from edge.store.encryption import encrypt
from edge.system.settings.config import Config
from edge.system.settings.web import WebSettings


def test_a_large_file_that_is_no_backup_is_refused_from_its_start(board):
    board.state.mkdir(exist_ok=True)
    app = Flask(__name__)
    app.request_class = SpoolingRequest
    app.extensions["site"] = Site(board.places, Config(), WebSettings())
    app.add_url_rule("/restore", "system.restore", methods=["POST"])

    def sending(content):
        form = {"backup": (io.BytesIO(content), "door.backup")}
        return app.test_request_context("/restore", method="POST", data=form)

    with sending(backup := encrypt(bytes(4 << 20), "correct horse")):
        assert request.files["backup"].read() == backup
    with sending(bytes(4 << 20)):
        with pytest.raises(NotABackupError):
            request.files.get("backup")
        assert request.input_stream.tell() < 2 << 20
    assert not list(board.state.glob(".facelatch-*"))
