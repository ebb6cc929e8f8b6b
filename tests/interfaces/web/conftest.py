import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.interfaces.web.in_process import in_process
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
def starter_bundle(once, shared):
    def make(folder):
        bundle = folder / "starter.bundle"
        result = facelatch("starter", "-o", bundle, "--models", shared / "models")
        assert result.returncode == 0, result.stderr
        return bundle

    return once("starter", make)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_OFFLINE)
        yield browser
        browser.close()


@pytest.fixture
def tab(browser):
    """At a phone's size. A script's error, or a breach of the page's policy, fails the test."""
    problems = []
    tab = browser.new_page(viewport={"width": 390, "height": 844})
    tab.set_default_timeout(1000 * PATIENCE)
    tab.on("pageerror", problems.append)
    tab.on("console", lambda line: "Security Policy" in line.text and problems.append(line))
    yield tab
    tab.close()
    assert problems == []


@pytest.fixture
def door(tmp_path):
    with in_process(tmp_path) as door:
        yield door
