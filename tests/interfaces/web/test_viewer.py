"""The page offers a viewer nothing that the door would refuse."""

import html
import re

import pytest

from edge.domain.edits import Edit
from edge.service.messages.groups import EditGroup
from edge.service.messages.people import EditPerson
from tests.interfaces.web.in_process import in_process


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    with in_process(tmp_path_factory.mktemp("club")) as door:
        door.add_administrator("Vi", "viewer")
        door.owner.ask(EditGroup("Staff", new=True))
        edit = Edit(add_cards=("123:45678",), add_groups=("Staff",))
        door.owner.ask(EditPerson("Ann", edit, new=True))
        yield door


def test_every_link_works_and_only_their_own_forms_are_shown(club):
    viewer, waiting, seen, forms = club.browser_of("Vi"), {"/"}, set(), set()
    while waiting:
        seen.add(path := waiting.pop())
        page = viewer.get(path)
        assert page.status_code == 200, path
        forms.update(re.findall('method="post" action="(.+?)"', page.text))
        waiting |= set(map(html.unescape, re.findall('<a [^>]*href="(/.*?)"', page.text))) - seen
    assert {"/people", "/groups", "/journal", "/system"} < seen
    assert forms == {"/logout", "/password"}


@pytest.mark.parametrize("typed", ["123:45678", "8106606", "456"])
def test_a_search_gives_no_card_number_away(club, typed):
    for path in (f"/people?q={typed}", f"/journal?person={typed}"):
        assert "<bdi>Ann<" in club.browser_of("owner").get(path).text
        assert "<bdi>Ann<" not in club.browser_of("Vi").get(path).text
