import json
import re
from pathlib import Path

from edge import __version__
from edge.system.shipped import SHIPPED
from tests.program import facelatch, the_error

REPOSITORY = Path(__file__).parents[2]


def test_the_version_is_in_the_option_and_in_the_status(tmp_path):
    assert facelatch("--version").stdout == f"facelatch {__version__}\n"
    assert f"Version {__version__}\n" in facelatch("status", "--state", tmp_path).stdout
    status = json.loads(facelatch("status", "--json", "--state", tmp_path).stdout)
    assert status["version"] == __version__


def test_the_manual_lists_its_pages_and_prints_one():
    assert re.search(r"(?m)^install +Installing", facelatch("manual").stdout)
    assert facelatch("manual", "door").stdout == (SHIPPED / "docs/door.md").read_text()
    assert "wiring" in the_error(facelatch("manual", "../README"))


def test_no_message_needs_a_clone_and_each_page_that_one_names_exists():
    sources = [
        *(REPOSITORY / "edge").rglob("*.py"),
        *(REPOSITORY / "edge").rglob("*.html"),
        *(REPOSITORY / "calibration").rglob("*.py"),
        *(path for path in (REPOSITORY / "systemd").iterdir() if path.is_file()),
    ]
    needs_clone = re.compile(r"docs/[\w-]+\.md|[Rr]un:? (sudo )?systemd/|pip install '?\.")
    pages = set()
    for path in sources:
        text = path.read_text()
        assert not needs_clone.search(text), f"{path} should say: facelatch manual PAGE"
        pages.update(re.findall(r"facelatch manual ([a-z-]+)", text))
    assert {"door", "install"} <= pages <= {p.stem for p in (REPOSITORY / "docs").glob("*.md")}
