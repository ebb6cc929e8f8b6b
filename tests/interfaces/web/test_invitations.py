"""Teaching and invitations on the page, and what a guest can reach."""

import asyncio
import io
import shutil
import socket
import threading
import zipfile
from contextlib import suppress
from functools import partial

import cv2
import numpy as np
import pytest

from calibration.demo.film import porch
from edge.interfaces.web.listener import Listener
from edge.recognition.bundle.contents import load_bundle
from edge.recognition.detection.detect import Detector
from edge.recognition.enrolment.portraits import portrait
from edge.service.messages.invitations import Invite, IssuedInvitation
from edge.store.entries import Entry, Query
from tests.interfaces.web.in_process import in_process
from tests.interfaces.web.phone import follow, press, see
from tests.interfaces.web.test_screens import SMALL_PHONE, faults_here
from tests.service.conftest import household_state  # noqa: F401
from tests.service.test_invitations import as_jpeg


@pytest.fixture
def door(tmp_path, household_state):  # noqa: F811
    with in_process(shutil.copytree(household_state, tmp_path / "state")) as door:
        door.context.clock.adopt(door.context.clock.owner_time())
        yield door


@pytest.fixture
def address(door):
    """The page, on the real server."""
    with socket.create_server(("127.0.0.1", 0)) as listening:
        loop = asyncio.new_event_loop()
        serving = loop.create_task(Listener(door.app, None).serve(listening))

        def run():
            with suppress(asyncio.CancelledError):
                loop.run_until_complete(serving)

        (thread := threading.Thread(target=run)).start()
        yield f"http://127.0.0.1:{listening.getsockname()[1]}"
        loop.call_soon_threadsafe(serving.cancel)
        thread.join()
        loop.close()


@pytest.fixture
def manager(door, tab, address):
    door.add_administrator("Mo", "manager")
    cookie = door.browser_of("Mo").get_cookie("facelatch-session")
    name = f"facelatch{address.rpartition(':')[2]}-session"
    tab.context.add_cookies([{"name": name, "value": cookie.value, "url": address}])
    tab.set_viewport_size(SMALL_PHONE)
    return tab


def check_layout(tab):
    """With large text too."""
    assert faults_here(tab, tab.context.new_cdp_session(tab)) == []


def files(paths):
    return [{"name": p.name, "mimeType": "image/jpeg", "buffer": as_jpeg(p)} for p in paths]


class Unread(io.BytesIO):
    def read(self, *_):
        raise AssertionError("the upload was read")

    readinto = readline = read


def test_a_guest_reaches_nothing_else_and_no_upload_is_read_without_a_good_link(door):
    secret = door.owner.ask(Invite("first"), IssuedInvitation).path.split("#")[1]
    guest = door.stranger()
    get = partial(guest.get, headers={"X-Invitation": secret, "X-Requested-With": "fetch"})
    assert get("/join/invitation").json["name"] == "first"
    assert {get(path).status_code for path in ("/people", "/invitations", "/teach")} == {401}
    for wrong in ("", secret[:-1], "é" * 500):
        reply = guest.post(
            "/join/photos",
            headers={"X-Invitation": wrong},
            content_type="multipart/form-data; boundary=x",
            input_stream=Unread(bytes(1000)),
        )
        assert (reply.status_code, "no longer valid" in reply.text) == (400, True)
    (door.state / "invitations.db").unlink()
    (door.state / "invitations.db").mkdir()
    assert get("/join/invitation").json == {
        "message": "The door cannot do that at the moment. Try again later."
    }


def test_from_the_qr_code_to_the_approval_on_a_phone(manager, browser, address, door, orl):
    manager.goto(f"{address}/people")
    follow(manager, "Invitations")
    manager.get_by_label("Name", exact=False).first.fill("Zoë <b>")
    press(manager, "Make the link")
    code = manager.get_by_alt_text("QR code").screenshot()
    picture = cv2.imdecode(np.frombuffer(code, np.uint8), cv2.IMREAD_GRAYSCALE)
    link = cv2.QRCodeDetectorAruco().detectAndDecode(picture)[0]
    see(manager, link)
    check_layout(manager)

    secret, asked = link.split("#")[1], []
    with browser.new_page(viewport=SMALL_PHONE) as phone:
        phone.on("request", asked.append)
        phone.goto(f"{address}/join#{secret}")
        see(phone, "Zoë <b>")
        phone.get_by_label("I agree").check()
        for file in files(orl[1][5:7]):
            phone.get_by_label("Take or choose photos").set_input_files(file)
        check_layout(phone)
        press(phone, "Send")
        see(phone, "Thank you")
        assert "second" not in phone.content()
        assert not any(secret in r.url + r.headers.get("referer", "") for r in asked)
        phone.goto(f"{address}/join#{secret}")
        see(phone, "This link has been used")

    follow(manager, "People")
    see(manager, "1 face has been sent")
    follow(manager, "Zoë <b>")
    follow(manager, "Review")
    press(manager, "Approve")
    see(manager, "This face looks like second")
    check_layout(manager)
    press(manager, "It is them: approve anyway")
    see(manager, "Their face is approved")
    assert door.context.rules.people.find("Zoë <b>").ways_in == ("face",)


def test_this_was_on_a_phone_with_its_check_and_undo(manager, address, door, orl, orl_household):
    context, pixels = door.context, porch(orl[0][7])
    face = Detector(load_bundle(orl_household.bundle).networks.detector).find(pixels, 60)[0]
    untaught, now = context.rules.people.find("first").face, context.clock.time()
    context.journal.append([Entry(None, now, True, "deny", "no match", score=4.0)])
    context.gallery.refusals.hold(portrait(pixels, face), now, now)
    manager.goto(f"{address}/teach?entry={context.journal.read(Query())[-1].id}")
    press(manager, "second")
    see(manager, "This face looks like first")
    check_layout(manager)
    press(manager, "first")
    see(manager, "Pictures taught: 1")
    check_layout(manager)
    manager.get_by_label("Photos").set_input_files(files([orl[0][8]]))
    press(manager, "Teach")
    manager.get_by_alt_text("Taught picture 2").wait_for()
    for left in (2, 1):
        manager.get_by_role("button", name="Undo").first.click()
        manager.get_by_alt_text(f"Taught picture {left}").wait_for(state="detached")
    see(manager, "Nothing yet")
    assert context.rules.people.find("first").face == untaught


def test_a_program_adds_a_face_teaches_it_and_invites(door, orl):
    program, upload = door.program_with(door.add_token("kiosk", "manager")), io.BytesIO()
    with zipfile.ZipFile(upload, "w") as archive:
        for path in orl[6][:3]:
            archive.write(path, path.name)
    invited = program.post("/api/v1/invitations", json={"name": "Bob", "new": True}).json
    assert invited["path"].startswith("/join#")
    face = program.put("/api/v1/people/Bob/face?consent=signed", data=upload.getvalue()).json
    assert face["person"]["ways_in"] == ["face"]
    assert program.post("/api/v1/people/Bob/taught", data=orl[6][7].read_bytes()).json["saved"]
    assert len(program.get("/api/v1/people/Bob/taught").json["items"]) == 1
