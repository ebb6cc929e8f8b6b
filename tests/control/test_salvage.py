"""Which wiring the way out uses when door.toml has a mistake in it."""

import json
from dataclasses import replace

import pytest
from msgspec.structs import replace as changed

from edge.control.way_out import recall_way_out, remember_way_out
from edge.system.places import Places
from edge.system.settings.config import ConfigError, FireInput, LockConfig, RelayConfig, Switch

SOUND = """[relay]
pin = 17
active_high = true
pulse_seconds = 5
[lock]
continuous_duty = true
[exit_button]
pin = 27
[doorbell]
pin = 25
[fire]
pin = 23
releases = true
[journal]
keep_days = 9
"""
FIRE = "[fire]\npin = 23\nreleases = true\n"
ELSEWHERE = {"keep_days = 9": "keep_days = 0"}
STRAY = {"keep_days = 9": "oops"}
REVERSED = {"relay": RelayConfig(17, False, 5)}


@pytest.fixture
def places(tmp_path):
    places = Places.of(tmp_path)
    places.config.write_text(SOUND)
    remember_way_out(places.read_config(), places)
    return places


def spoil(places, edits):
    text = SOUND
    for old, new in edits.items():
        assert old in text
        text = text.replace(old, new)
    places.config.write_text(text)
    with pytest.raises(ConfigError):
        places.read_config().relay.real_wiring(places.config)


@pytest.mark.parametrize(
    "edits",
    [
        {FIRE: FIRE + "oops\n"},
        {"[fire]": "[fier]"},
        {"[fire]": "[fire"},
        {"[fire]": "# [fire]"},
        {"[exit_button]": "# [exit_button]"},
        {"[relay]": "[relay]\n[relay]"},
        {"pin = 23": "pin = 23\npin = 24"},
        {"pin = 23": "pin = 24\nactive_when = closed"},
        {"pin = 23": "pin = [23]"},
        {"active_high = true": "active_high = False"},
        {"pin = 17\nactive_high = true": "pin = 4"},
        {"pulse_seconds = 5": "pulse_seconds = 500"},
        {"pin = 27": "pin = 25"},
        {"pin = 25": "pin = 27"},
        {"pin = 17": "pin = 25"},
        {"continuous_duty = true": "continuous_duty = false"},
        {FIRE: "", **STRAY},
        {FIRE: FIRE + "a." * 20_000 + "a = 1\n"},
        {FIRE: FIRE + "a = " + "{a = " * 3000},
        {SOUND: ""},
        {SOUND: SOUND[:40]},
    ],
    ids=lambda edits: repr(edits)[:60],
)
def test_a_mistake_leaves_the_last_wiring(places, edits):
    last = recall_way_out(places)
    assert last.pins() == {"relay.pin": 17, "exit_button.pin": 27, "fire.pin": 23}
    spoil(places, edits)
    assert recall_way_out(places) == last


@pytest.mark.parametrize(
    ("edits", "difference"),
    [
        ({"active_high = true": "active_high = false", **ELSEWHERE}, REVERSED),
        ({"active_high = true": "active_high = false", **STRAY}, REVERSED),
        ({"active_high = true": "active_high = false\noops"}, REVERSED),
        (
            {SOUND: "relay.pin = 17\nrelay.active_high = false\noops"},
            {"relay": RelayConfig(17, False)},
        ),
        ({"pin = 27": "pin = 5", **STRAY}, {"exit_button": Switch(5)}),
        (
            {"pin = 23": "pin = 23\nactive_when = 'closed'", **STRAY},
            {"fire": FireInput(23, "closed", True)},
        ),
        ({FIRE: "", **ELSEWHERE}, {"fire": None}),
        (
            {FIRE: "", "duty = true": "duty = false", **ELSEWHERE},
            {"fire": None, "lock": LockConfig()},
        ),
        ({"pin = 27": "pin = x", "pin = 25": "pin = 27"}, {"exit_button": None}),
    ],
)
def test_what_the_file_validly_states_wins(places, edits, difference):
    last = recall_way_out(places)
    spoil(places, edits)
    assert recall_way_out(places) == changed(last, **difference)


def test_a_first_start_has_the_way_out_that_the_file_states(places):
    last = recall_way_out(places)
    (places.state / "way-out.json").unlink()
    spoil(places, STRAY)
    assert recall_way_out(places) == last


def test_the_released_record_is_read(places):
    last, record = recall_way_out(places), places.state / "way-out.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"wiring_digest": "00"}))
    places.config.unlink()
    assert recall_way_out(places) == last


def test_the_runtime_copy_serves_when_the_card_took_none(places, tmp_path):
    last = recall_way_out(places)
    (tmp_path / "run").mkdir()
    service = replace(places, state=tmp_path / "unwritable", runtime=tmp_path / "run")
    remember_way_out(places.read_config(), service)
    places.config.unlink()
    assert recall_way_out(service) == last
