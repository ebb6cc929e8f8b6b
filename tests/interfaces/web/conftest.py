import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.interfaces.web.owner import Caller, PagedPorch
from tests.program import facelatch
from tests.rig.board import PATIENCE, Board

_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="module")
def porch(tmp_path_factory):
    """With no camera and no bundle."""
    porch = PagedPorch(Board(tmp_path_factory.mktemp("porch")), "names = ['door.example.org']")
    porch.board.set_clock(0, synchronised=False)
    try:
        porch.start("fault")
        yield porch
    finally:
        porch.board.switch_off()


@pytest.fixture(scope="module")
def owner(porch):
    return Caller(porch.port).sign_in()


@pytest.fixture(scope="session")
def starter_bundle(tmp_path_factory, shared):
    bundle = tmp_path_factory.mktemp("starter") / "starter.bundle"
    result = facelatch("starter", "-o", bundle, "--models", shared / "models")
    assert result.returncode == 0, result.stderr
    return bundle


@pytest.fixture
def tab():
    """At a phone's size. A script's error, or a breach of the page's policy, fails the test."""
    program = shutil.which("chromium") or pytest.skip("needs chromium on PATH")
    problems = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_OFFLINE)
        tab = browser.new_page(viewport={"width": 390, "height": 844})
        tab.set_default_timeout(1000 * PATIENCE)
        tab.on("pageerror", problems.append)
        tab.on("console", lambda line: "Security Policy" in line.text and problems.append(line))
        yield tab
        browser.close()
    assert problems == []
