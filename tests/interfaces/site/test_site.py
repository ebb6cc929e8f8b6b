"""A hub and two doors, as real processes."""

import asyncio
import shutil

import cv2
import msgspec
import pytest
from msgspec.structs import replace
from nats import errors

from calibration.demo.film import porch as on_a_porch
from edge.domain.audience import shard_of
from edge.domain.site_records import Stamp
from edge.interfaces.doctor.examination import examine
from edge.interfaces.site import wire
from edge.interfaces.site.connection import RefusedError
from edge.interfaces.site.keys import new_hub_keys
from edge.interfaces.site.uplink import HubAwayError, uplink
from edge.recognition.bundle.archive import write_archive
from edge.service.messages.site_link import DoorReport
from edge.store.broker_files import broker_folder
from edge.store.templates import TemplateStore
from edge.system.errors import FacelatchError
from tests.interfaces.site.rig import Site, wait_until
from tests.rig.board import manifest_of
from tests.service.test_commands import Owner

UNKNOWN = "unknown card or PIN"


@pytest.fixture(scope="module")
def bare_site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("site"))
    yield site
    site.switch_off()


@pytest.fixture(scope="module")
def site(bare_site):
    site = bare_site
    site.hub("groups", "add", "Staff", "--door", "Back")
    site.hub("people", "add", "Ann", "--card", "1", "--group", "Staff")
    site.hub("people", "add", "Bob", "--card", "2")
    site.start_hub()
    site.front, site.back = site.porch("front"), site.porch("back")
    site.back.add("Own", 9)
    site.join(site.front, "front", "--everyone")
    site.joined = site.join(site.back, "back")
    site.settle("front", "back")
    return site


def contact(porch):
    return porch.say.rules().membership.contact


def test_each_door_has_only_its_people_and_keeps_its_own(site):
    assert "Own: keeps this door" in site.joined
    assert ("Own" in site.front.say.people(), "Bob" in site.back.say.people()) == (False, False)
    site.front.enter(2)
    site.back.enter(1)
    site.back.enter(9)
    assert site.back.refusal(2) == UNKNOWN


def test_an_invitation_is_good_once_and_pins_the_hub(site, tmp_path):
    code = site.hub("site", "invite", "side")
    with pytest.raises(FacelatchError, match="cut short"):
        Owner(tmp_path / "one")("site", "join", "-", typed=code[:-30])
    Owner(tmp_path / "one")("site", "join", "-", typed=f"Code:\r\n{code[:70]}\r\n{code[70:]}")
    with pytest.raises(FacelatchError, match="used or withdrawn"):
        Owner(tmp_path / "two")("site", "join", "-", typed=code)
    side = Owner(tmp_path / "one").rules().membership.contact

    async def connect(contact):
        async with uplink(contact):
            pass

    with pytest.raises(FacelatchError, match="not this site's hub"):
        asyncio.run(connect(replace(side, certificate=new_hub_keys().certificate)))
    asyncio.run(connect(side))
    site.hub("site", "remove", "side")
    site.settle("front")
    with pytest.raises(RefusedError):
        wait_until(lambda: asyncio.run(connect(side)))


def test_a_door_changes_no_roster_but_can_suspend(site):
    for command in (("people", "add", "Thief", "--card", "66"), ("people", "revoke", "Ann")):
        with pytest.raises(FacelatchError, match="at the hub"):
            site.front.say(*command)
    site.front.say("people", "suspend", "Ann")
    site.hub("people", "set", "Ann", "--card", "11")
    site.settle("front", "back")
    assert site.front.refusal(11) == "suspended"
    site.back.enter(11)
    site.front.say("people", "allow", "Ann")
    site.front.enter(11)


def test_a_hub_with_no_door_says_so_and_is_not_asked_for_a_camera(site):
    assert "this is a hub" in site.hub("status")
    checks = {check.name: check.result for check in examine(site.hub_board.places)}
    assert (checks["broker"], checks.keys() & {"camera", "bundle"}) == ("ok", set())


def test_a_door_can_neither_read_nor_speak_as_another(site):
    own, other = contact(site.front), contact(site.back)

    async def try_to():
        async with uplink(own) as hub:
            assert await hub.stored_manifest()
            for subject in (
                f"$JS.API.DIRECT.GET.manifest.manifest.{other.door_id}",
                "$JS.API.INFO",
            ):
                with pytest.raises(errors.Error):
                    await hub.broker.request(subject, timeout=0.2)
            hub.contact = replace(other, key=own.key)
            with pytest.raises(HubAwayError):
                await hub.ask(wire.AskForUnlock(), seconds=0.2)

    asyncio.run(try_to())


def test_a_door_cannot_make_up_an_epoch(site):
    epoch, status = site.hub.rules().hub.epoch, site.front.status()
    report = DoorReport(Stamp(1 << 59), 0, "", status, {}, (), (), None, (), [], None)

    async def send():
        async with uplink(contact(site.front)) as hub:
            await hub.ask(wire.Report(report), wire.Receipt)

    asyncio.run(send())
    site.hub("groups", "add", "Guests")
    site.settle("front", "back")
    assert site.hub.rules().hub.epoch == epoch


def test_the_hub_unlocks_one_door_and_locks_down_all(site):
    site.hub("site", "unlock", "back")
    assert "site, for" in site.back.daemon.expect("unlock", reason="command")["by"]
    site.back.pulse_length()
    site.front.say("mode", "lockdown")
    assert "Confirmed by: back, front." in site.hub("site", "lockdown")
    with pytest.raises(FacelatchError, match="back: the door is in lockdown"):
        site.hub("site", "unlock", "back")
    site.back.leave()
    site.hub("site", "lockdown", "--end")
    assert (site.back.status().mode, site.front.status().mode) == ("normal", "lockdown")
    site.front.say("mode", "normal")


def test_a_codes_uses_are_counted_across_doors(site):
    options = "--new-pin", "--uses", "2", "--group", "Staff"
    pin = site.hub("people", "add", "Courier", *options).strip()
    for porch in (site.front, site.back):
        site.settle("front", "back")
        porch.type_keys(f"{pin}#")
        porch.daemon.expect("unlock", person="Courier")
    wait_until(lambda: "Courier" not in site.hub.people())
    site.settle("front")
    site.front.type_keys(f"{pin}#")
    site.front.daemon.expect("deny", reason="used up")


def test_an_absent_door_is_named_and_catches_up_with_no_late_unlock(site):
    site.hub("people", "add", "Cy", "--card", "3", "--group", "Staff")
    site.settle("front", "back")
    site.back.kill()
    said = site.hub("people", "revoke", "Cy")
    assert "Confirmed by: front.\nNOT YET CONFIRMED by: back." in said
    assert site.doors()["back"]["unconfirmed"] == ["Cy"]
    with pytest.raises(FacelatchError, match="stays locked"):
        site.hub("site", "unlock", "back")
    write_archive(bundle := site.folder / "as-before.bundle", manifest_of(), {})
    site.back.daemon = site.back.board.start(bundle)
    site.back.daemon.expect("fault")
    site.settle("back")
    assert site.back.refusal(3) == UNKNOWN
    assert "unlock" not in site.back.daemon.kinds()


def test_faces_and_the_model_reach_a_door_and_forgetting_erases_them(
    site, orl_household, orl, tmp_path
):
    photos = [tmp_path / f"{number}.png" for number in range(3)]
    for path, photo in zip(photos, orl[1][5:], strict=False):
        cv2.imwrite(str(path), on_a_porch(photo))

    def faces(board):
        return sorted(owner.name for owner in TemplateStore(board.state).owners(None).values())

    site.hub("install", orl_household.bundle, "--yes", "--widen-access")
    wait_until(lambda: faces(site.front.board) == ["first", "second", "third"])
    wait_until(site.back.board.places.bundle.exists)
    assert faces(site.back.board) == []
    with pytest.raises(FacelatchError, match="at the hub"):
        site.front.say("install", orl_household.bundle, "--yes")
    site.front.board.film(orl_household.resident_clip)
    site.front.daemon.expect("unlock", reason="face", person="first")

    def face_at_door():
        return site.front.say.rules().people.find("second").face

    def approve():
        wait_until(lambda: site.hub.lines("invitations", "list"))
        site.hub("invitations", "approve", "second", "--yes")

    site.front.board.film(site.folder / "nothing")
    trained = face_at_door()
    site.front.say("people", "teach", "second", "--photos", photos[0], "--yes")
    assert (face_at_door(), site.hub.rules().people.find("second").face) == (trained, trained)
    approve()
    wait_until(lambda: face_at_door().taught)
    site.front.say("people", "set", "second", "--photos", photos[0].parent, "--consent", "signed")
    approve()
    wait_until(lambda: face_at_door().label is None)
    wait_until(lambda: face_at_door().id in TemplateStore(site.front.board.state).owners(None))

    def stored():
        return b"".join(p.read_bytes() for p in broker_folder(site.hub.state).rglob("*.blk"))

    async def part_with(face):
        async with uplink(contact(site.front)) as hub:
            own = site.front.say.rules().membership
            index = msgspec.json.decode(await hub.part(own.faces), type=wire.FaceIndex)
            return await hub._stored("part", index.shards[shard_of(face)].part.digest.hex())

    sealed = asyncio.run(part_with(site.hub.rules().people.find("first").face.id))
    assert (sealed in stored(), b"first" in stored()) == (True, False)
    site.hub("people", "forget", "first", "--yes")
    wait_until(lambda: faces(site.front.board) == ["second", "third"])
    wait_until(lambda: "(forgotten)" in [entry.person for entry in site.front.journal()])
    wait_until(lambda: sealed[:64] not in stored())


def test_a_rebuilt_hub_brings_back_nobody_and_loses_no_entry(site, tmp_path):
    site.hub("people", "add", "Di", "--card", "4")
    site.hub("people", "add", "Ed", "--card", "5")
    site.hub("backup", tmp_path / "backup", typed="a long passphrase\n")
    site.hub("people", "revoke", "Di")
    site.kill_hub()
    site.front.enter(5)
    shutil.rmtree(site.hub.state)
    site.new_hub("second hub")
    site.hub("restore", tmp_path / "backup", "--yes", typed="a long passphrase\n")
    site.hub("people", "suspend", "Ed")
    site.start_hub()
    site.settle("back")
    assert "Di: card 0:4" in wait_until(lambda: site.doors()["front"]["held"])
    assert (site.front.refusal(4), site.front.refusal(5)) == (UNKNOWN, "suspended")
    site.hub("people", "allow", "Ed")
    site.hub("people", "revoke", "Di")
    wait_until(lambda: site.doors()["front"]["held"] == ["Ed: no longer suspended"])
    site.hub("site", "approve", "--yes")
    site.front.enter(5)

    def at_hub():
        entries = site.hub.lines("log", "--last", "5000")
        return [(e["event"], e["reason"]) for e in entries if e.get("door") == "front"]

    wait_until(lambda: at_hub() == [(e.event, e.reason) for e in site.front.journal()])
