import shutil
import stat
from html.parser import HTMLParser

import pytest

from calibration.destination import check_bundle_destination, check_report_destination
from edge.system.errors import FacelatchError
from tests.program import facelatch, lay_out, the_error

MARKUP = '"><script src=x>&amp;'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name.endswith(("src", "href"))]

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("command", ["train", "evaluate"])
def test_a_report_is_private_whole_and_escaped(tmp_path, orl, models, command):
    photos = lay_out(tmp_path, {MARKUP: orl[0][:5], "Zoë": orl[1][:5], "cy": orl[2][:5]})
    (photos / "cy/<i>notes").write_text("likes tea")
    report = tmp_path / "report.html"
    own = ("-o", tmp_path / "door.bundle") if command == "train" else ("--draws", 3)
    options = "--models", models, "--liveness=off", "--report", report
    result = facelatch(command, photos, *own, *options)
    assert result.returncode == 0, result.stderr
    page = Page(report)
    assert stat.S_IMODE(report.stat().st_mode) == 0o600
    assert (page.tags.count("svg"), page.tags.count("img")) == (2, 15)
    assert {"script", "i", "link"}.isdisjoint(page.tags)
    assert all(link.startswith(("data:", "#")) for link in page.links)
    for words in (MARKUP, "Zoë", "<i>notes", "not a picture", result.stdout.splitlines()[1]):
        assert words in page.text
    check_report_destination(report)


def test_one_person_with_one_photo_still_gets_a_report(tmp_path, orl, models):
    photos, report = lay_out(tmp_path, {"ann": orl[0][:1]}), tmp_path / "report.html"
    command = "train", photos, "--models", models, "--liveness=off", "--report", report
    assert "Name two files" in the_error(facelatch(*command, "-o", report))
    assert facelatch(*command, "-o", tmp_path / "door.bundle").returncode == 0
    assert "no trade-off curve" in Page(report).text


def test_neither_a_bundle_nor_a_report_replaces_a_photo(tmp_path, orl, models):
    photos = lay_out(tmp_path, {"ann": orl[0][:2], "bob": orl[1][:2]})
    photo = shutil.copyfile(orl[0][0], tmp_path / "me.pgm")
    assert "not a bundle" in the_error(facelatch("train", photos, "-o", photo, "--models", models))
    assert "not a report" in the_error(facelatch("evaluate", photos, "--report", photo))
    assert photo.read_bytes() == orl[0][0].read_bytes()


def test_a_cut_bundle_is_replaceable_under_any_name(tmp_path, orl_household):
    old = tmp_path / "front door"
    old.write_bytes(orl_household.bundle.read_bytes()[:100])
    check_bundle_destination(old)
    old.write_bytes(b"PK\3\4 some other zip")
    with pytest.raises(FacelatchError, match="not a bundle"):
        check_bundle_destination(old)
