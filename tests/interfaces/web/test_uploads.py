import io

import pytest
from flask import Flask, request

from edge.domain.errors import NotABackupError
from edge.interfaces.web.site import Site
from edge.interfaces.web.uploads import SpoolingRequest
from edge.recognition.bundle.archive import write_archive
from edge.system.errors import BundleError
from edge.system.settings.config import Config
from edge.system.settings.web import WebSettings
from tests.rig.board import manifest_of
from tests.service.test_encryption import encrypt


@pytest.mark.parametrize("endpoint", ["system.restore", "system.install"])
def test_a_large_file_of_the_wrong_kind_is_refused_from_its_start(board, endpoint):
    board.state.mkdir(exist_ok=True)
    app = Flask(__name__)
    app.request_class = SpoolingRequest
    app.extensions["site"] = Site(board.places, Config(), WebSettings())
    app.add_url_rule("/restore", endpoint, methods=["POST"])

    def sending(content):
        form = {"backup": (io.BytesIO(content), "door.backup")}
        return app.test_request_context("/restore", method="POST", data=form)

    write_archive(board.folder / "bundle", manifest_of(), {"filling": bytes(4 << 20)})
    right, refusal = (board.folder / "bundle").read_bytes(), BundleError
    if endpoint == "system.restore":
        right, refusal = encrypt(right, "correct horse"), NotABackupError
    with sending(right):
        assert request.files["backup"].read() == right
    with sending(bytes(4 << 20)):
        with pytest.raises(refusal):
            request.files.get("backup")
        assert request.input_stream.tell() < 2 << 20
    assert not list(board.state.glob(".facelatch-*"))
