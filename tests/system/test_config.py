import pytest

from edge.system.settings.config import Config, ConfigError, Wiring, read_config


@pytest.fixture
def file(tmp_path):
    return tmp_path / "door.toml"


def test_an_empty_file_means_the_defaults(file):
    file.write_text("")
    config = read_config(file)
    assert config == Config()
    assert config.relay.pulse_seconds == 3
    assert not config.overrides.allow_liveness_off
    assert not config.overrides.allow_video_file


def test_a_file_from_notepad_is_read(file):
    file.write_bytes("\ufeff[relay] # Tür\r\npin = 22\r\nactive_high = false\r\n".encode())
    assert read_config(file).relay.real_wiring(file) == Wiring(22, active_high=False)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("relay.pulse = 3", "pulse"),
        ("[relais]", "relais"),
        ("pin = 17", "pin"),
        ('"two\\nlines" = 1', "two lines"),
        ("relay.pin = 28", "relay.pin"),
        ("relay.pin = 0", "relay.pin"),
        ("relay.pin = true", "relay.pin"),
        ("relay.pin = '17'", "relay.pin"),
        ("relay.active_high = 'false'", "relay.active_high"),
        ("relay.active_high = 0", "relay.active_high"),
        ("relay = {pin = 3, active_high = true}", "every boot"),
        ("relay.pulse_seconds = nan", "relay.pulse_seconds"),
        ("relay.pulse_seconds = inf", "relay.pulse_seconds"),
        ("relay.pulse_seconds = 0", "relay.pulse_seconds"),
        ("relay.pulse_seconds = 3000", "relay.pulse_seconds"),
        ("camera.rotation = 45", "camera.rotation"),
        ("faces.liveness = 'none'", "faces.liveness"),
        ("faces.zone = [1, 0, 0, 1]", "zone"),
        ("overrides.allow_video_file = 'no'", "overrides.allow_video_file"),
        ("[relay]\npin 17", "line 2"),
        ("relay.pin =\u00a017", "no-break space"),
        ("lock.kind = \u201cfail-safe\u201d", "left double quotation mark"),
        ("wiegand = {d0 = 5, d1 = 6, keypad = 'yes'}", "wiegand.keypad"),
        pytest.param("a = " + "[" * 5000, "nested too deeply", id="brackets"),
        pytest.param("\n" + "a." * 300 + "a = 1", "line 2", id="dots"),
        pytest.param("relay.pin = " + "1" * 5000, "not valid TOML", id="digits"),
        pytest.param("#" * 100_000, "larger than 64 KiB", id="huge"),
    ],
)
def test_a_mistake_gets_one_line_naming_the_file_and_the_key(file, text, named):
    file.write_text(text)
    with pytest.raises(ConfigError, match=named) as caught:
        read_config(file)
    (line,) = str(caught.value).splitlines()
    assert str(file) in line


def test_utf16_is_refused_with_the_remedy(file):
    file.write_text("[relay]", encoding="utf-16")
    with pytest.raises(ConfigError, match="Save it as UTF-8"):
        read_config(file)


@pytest.mark.parametrize(
    ("text", "missing"), [("pin = 17", "active_high"), ("active_high = true", "pin")]
)
def test_real_wiring_is_never_guessed(file, text, missing):
    file.write_text(f"[relay]\n{text}")
    with pytest.raises(ConfigError, match=f"must set `relay.{missing}` for"):
        read_config(file).relay.real_wiring(file)
