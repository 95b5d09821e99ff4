"""From `pair --card` to settings, through whatever an editor does to the file."""

import asyncio

import pytest
import trustme

from cloud_bridge.setup_file import write_setup_file
from device.settings import DeviceSettings
from device.setup import apply
from device.setup.apply import SystemPaths, set_up, speak_mistake
from device.sync.client import open_client
from saccade.errors import SaccadeError
from saccade.settings import load_settings
from tests.fakes.room import Room
from tests.support import assert_one_line, run, write_toml

TOKEN = "sac_0123abcd"


@pytest.fixture
def paths(tmp_path, monkeypatch):
    async def record(*command):
        paths.commands.append(command)
        return ""

    monkeypatch.setattr(apply, "output_of", record)
    paths = SystemPaths(tmp_path)
    paths.commands, paths.live = [], True
    monkeypatch.setattr(apply.shutil, "which", str)
    paths.boot.mkdir(parents=True)
    paths.file = write_setup_file(paths.boot, "https://example.org", None, lambda: TOKEN)
    edit(paths, "name =\npassword =", "name = Home\npassword = p=ss #w%rd")
    edit(paths, "country =", "country = de")
    return paths


def edit(paths, old, new):
    text = paths.file.read_text()
    assert old in text
    paths.file.write_text(text.replace(old, new, 1))


def connection(paths, name):
    return (paths.connections / f"saccade-{name}.nmconnection").read_text()


SAVINGS = {
    "as written": lambda text: text,
    "Notepad": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "title": lambda text: "My glasses\n\n" + text,
    "indented": lambda text: text.replace("\ntoken", "\n\t token").replace("\n", "  \n\n"),
    "case": lambda text: text.replace("[wifi]", "[ Wi-Fi ]").replace("token =", "Token:"),
    "quotes": lambda text: text.replace("Home", "\u201cHome\u201d").replace(TOKEN, f'"{TOKEN}"'),
    "no last line end": str.rstrip,
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", ["saccade.txt", "Saccade.txt.txt"])
def test_the_file_sets_up_and_loses_its_secrets(paths, saving, name):
    text = SAVINGS[saving](paths.file.read_text())
    path = paths.file.rename(paths.boot / name)
    path.write_bytes(text.encode())
    set_up(paths)
    settings = load_settings(DeviceSettings, paths.settings)
    assert (settings.bridge.url, settings.bridge.token) == ("https://example.org", TOKEN)
    assert (settings.conversation.button_pin, settings.speaker.device) == (17, "auto")
    assert "daily_mb" not in settings.gate.model_fields_set  # so that the bridge's holds
    assert "ssid=72;111;109;101;\n" in connection(paths, "wifi")
    assert "psk=p=ss\\s#w%rd\n" in connection(paths, "wifi")
    assert paths.commands[-1] == ("raspi-config", "nonint", "do_wifi_country", "DE")
    assert TOKEN not in path.read_text()
    assert "w%rd" not in path.read_text()
    for file in (paths.settings, paths.secrets, *paths.connections.iterdir()):
        assert file.stat().st_mode & 0o007 == 0
    assert "has not changed" in set_up(paths)


def test_a_later_edit_keeps_the_saved_secrets_and_wifi_is_preferred(paths):
    set_up(paths)
    edit(paths, "apn =\nuser =\npassword =\npin =", "apn = web.example\npin = 0123")
    set_up(paths)
    assert load_settings(DeviceSettings, paths.settings).bridge.token == TOKEN
    assert "w%rd" in connection(paths, "wifi")
    assert "route-metric=600" in connection(paths, "wifi")
    for line in ("pin=0123", "metered=1", "route-metric=900"):
        assert line in connection(paths, "cellular")
    assert "0123" not in paths.file.read_text()
    edit(paths, "apn = web.example\npin = (saved)", "")
    set_up(paths)
    assert not (paths.connections / "saccade-cellular.nmconnection").exists()


def test_secrets_in_comments_go_too_and_are_never_taken_for_the_saved_one(paths):
    edit(paths, "country", "#password = office-secret\n## old password: old-secret\ncountry")
    edit(paths, "# Set-up", "sac_99ff\n# Set-up")
    set_up(paths)
    assert not {"office-secret", "old-secret", "sac_99ff"} & {*paths.file.read_text().split()}
    edit(paths, "password = (saved)\n", "")
    edit(paths, "#password", "password")
    with pytest.raises(SaccadeError, match="type it again"):
        set_up(paths)


def test_a_radio_that_stays_off_is_spoken_and_tried_again(paths, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(apply, "output_of", lambda *_: asyncio.sleep(0))
        with pytest.raises(apply.NotReady, match="Wi-Fi may be off"):
            set_up(paths)
    assert "Set up from" in set_up(paths)


@pytest.mark.parametrize("writes", range(5))
def test_the_power_may_go_at_any_step(paths, monkeypatch, writes):
    real, left = apply.write_atomically, iter(range(writes))
    with monkeypatch.context() as patch:
        patch.setattr(
            apply,
            "write_atomically",
            lambda *a: real(*a) if next(left, None) is not None else 1 / 0,
        )
        with pytest.raises(ZeroDivisionError):
            set_up(paths)
    set_up(paths)
    assert load_settings(DeviceSettings, paths.settings).bridge.token == TOKEN
    assert "w%rd" in connection(paths, "wifi")


@pytest.mark.parametrize(
    ("old", "new", "spoken"),
    [
        ("country = de", "country = EN", "must be a country's two letters"),
        ("[camera]", "[store]\nfolder = /mnt\n[camera]", "store.folder cannot be set here"),
        ("rotate = 0", "file = ~nobodyx/a", "a user who does not exist"),
        ("country = de", "", "the country is missing"),
        ("p=ss #w%rd", "w%rd", "must have from 8 to 63 characters"),
        ("password = p=ss #w%rd", "password w%rd", "line 10 is not a name, equals and a value"),
        ("password = p", "pasword = p", "wifi.pasword: unknown key"),
        ("name = Home", "name = Home\nname = Work", "line 10 repeats"),
        ("[bridge]", "", "line 5 needs a heading"),
        (TOKEN, "(saved)", "none is saved on this card"),
        ("https:", "http:", "plain HTTP"),
        ("apn =", "apn = two words", "the APN is missing, or is not one word"),
        ("\ntoken", "\ncertificate = AAAA\ntoken", "not a whole certificate"),
        ("#", "\x00\udcff", "save it again as UTF-8"),
    ],
)
def test_a_mistake_is_spoken_and_nothing_is_lost(paths, monkeypatch, old, new, spoken):
    typed = paths.file.read_text().replace(old, new, 1).encode(errors="surrogateescape")
    paths.file.write_bytes(typed)
    room = Room()
    for name in ("open_speaker", "Synthesizer"):
        monkeypatch.setattr(apply, name, lambda _: room)
    with pytest.raises(SaccadeError) as mistake:
        set_up(paths)
    asyncio.run(speak_mistake(mistake.value, paths))
    assert spoken in room.said[0]
    assert "w%rd" not in room.said[0]
    assert paths.file.read_bytes() == typed
    assert not paths.settings.exists()


@pytest.mark.realtime
@pytest.mark.models
def test_the_command_speaks_with_the_real_voice(paths, tmp_path):
    edit(paths, "[camera]", f"[speaker]\nfile = {tmp_path}/said.wav\n[camera]")
    set_up(paths)
    edit(paths, "rotate = 0", "rotate = 45")
    result = run("saccade-device", "setup", "--root", tmp_path)
    assert_one_line(result, "camera.rotate")
    assert (tmp_path / "said.wav").stat().st_size > 400_000


@pytest.mark.realtime
async def test_a_set_up_file_can_carry_the_certificate_of_a_private_bridge(bridge, paths, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        tmp_path / "s.pem"
    )
    write_toml(
        bridge.data / "bridge.toml", server={"public_url": f"https://127.0.0.1:{bridge.port}"}
    )
    pair = ("saccade-bridge", "pair", "bo", "--data", bridge.data, "--card", paths.boot)
    assert_one_line(run(*pair), "exists already")
    assert_one_line(run(*pair[:-1], tmp_path / "bootfs"), "is the card mounted?")
    paths.file.unlink()
    assert run(*pair, "--trust", tmp_path / "ca.pem").returncode == 0
    await asyncio.to_thread(set_up, paths)
    settings = load_settings(DeviceSettings, paths.settings).bridge
    async with bridge.up(certificate=tmp_path / "s.pem"), open_client(settings) as client:
        assert (await client.upload([])).bank
