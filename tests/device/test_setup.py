"""From `pair --card` to settings, through whatever an editor does to the file."""

import asyncio
import base64
import hashlib
import json
import lzma
import subprocess
import sys

import pytest
import trustme
from hypothesis import given
from hypothesis import strategies as st

from cloud_bridge.setup_file import write_setup_file
from device.settings import DeviceSettings
from device.setup import apply, setup_file
from device.setup.apply import Places, set_up, speak_mistake
from device.sync.client import BridgeClient
from saccade.errors import SaccadeError
from saccade.settings import load_settings
from tests.fakes.room import Room
from tests.support import ROOT, assert_one_line, run, write_toml

TOKEN = "sac_0123abcd"


@pytest.fixture
def places(tmp_path, monkeypatch):
    async def record(*command):
        places.commands.append(command)
        return ""

    monkeypatch.setattr(apply, "output_of", record)
    places = Places(tmp_path)
    places.commands, places.live = [], True
    monkeypatch.setattr(apply.shutil, "which", str)
    places.boot.mkdir(parents=True)
    places.card = write_setup_file(places.boot, "https://example.org", None, lambda: TOKEN)
    edit(places, "name =\npassword =", "name = Home\npassword = p=ss #w%rd")
    edit(places, "country =", "country = de")
    return places


def edit(places, old, new):
    text = places.card.read_text()
    assert old in text
    places.card.write_text(text.replace(old, new, 1))


def connection(places, name):
    return (places.connections / f"saccade-{name}.nmconnection").read_text()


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
async def test_the_card_sets_up_and_loses_its_secrets(places, saving, name):
    text = SAVINGS[saving](places.card.read_text())
    path = places.card.rename(places.boot / name)
    path.write_bytes(text.encode())
    await set_up(places)
    settings = load_settings(DeviceSettings, places.settings)
    assert (settings.bridge.url, settings.bridge.token) == ("https://example.org", TOKEN)
    assert (settings.conversation.button_pin, settings.speaker.device) == (17, "auto")
    assert "daily_mb" not in settings.gate.model_fields_set  # so that the bridge's holds
    assert "ssid=72;111;109;101;\n" in connection(places, "wifi")
    assert "psk=p=ss\\s#w%rd\n" in connection(places, "wifi")
    assert places.commands[-1] == ("raspi-config", "nonint", "do_wifi_country", "DE")
    assert TOKEN not in path.read_text()
    assert "w%rd" not in path.read_text()
    for file in (places.settings, places.secrets, *places.connections.iterdir()):
        assert file.stat().st_mode & 0o007 == 0
    assert "has not changed" in await set_up(places)


async def test_a_later_edit_keeps_the_saved_secrets_and_wifi_is_preferred(places):
    await set_up(places)
    edit(places, "apn =\nuser =\npassword =\npin =", "apn = web.example\npin = 0123")
    await set_up(places)
    assert load_settings(DeviceSettings, places.settings).bridge.token == TOKEN
    assert "w%rd" in connection(places, "wifi")
    assert "route-metric=600" in connection(places, "wifi")
    for line in ("pin=0123", "metered=1", "route-metric=900"):
        assert line in connection(places, "cellular")
    assert "0123" not in places.card.read_text()
    edit(places, "apn = web.example\npin = (saved)", "")
    await set_up(places)
    assert not (places.connections / "saccade-cellular.nmconnection").exists()


async def test_secrets_in_comments_go_too_and_are_never_taken_for_the_saved_one(places):
    edit(places, "country", "#password = office-secret\n## old password: old-secret\ncountry")
    edit(places, "# Set-up", "sac_99ff\n# Set-up")
    await set_up(places)
    assert not {"office-secret", "old-secret", "sac_99ff"} & {*places.card.read_text().split()}
    edit(places, "password = (saved)\n", "")
    edit(places, "#password", "password")
    with pytest.raises(SaccadeError, match="type it again"):
        await set_up(places)


async def test_a_radio_that_stays_off_is_spoken_and_tried_again(places, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(apply, "output_of", lambda *_: asyncio.sleep(0))
        with pytest.raises(apply.NotReady, match="Wi-Fi may be off"):
            await set_up(places)
    assert "Set up from" in await set_up(places)


@pytest.mark.parametrize("writes", range(5))
async def test_the_power_may_go_at_any_step(places, monkeypatch, writes):
    real, left = apply._write, iter(range(writes))
    with monkeypatch.context() as patch:
        patch.setattr(
            apply, "_write", lambda *a: real(*a) if next(left, None) is not None else 1 / 0
        )
        with pytest.raises(ZeroDivisionError):
            await set_up(places)
    await set_up(places)
    assert load_settings(DeviceSettings, places.settings).bridge.token == TOKEN
    assert "w%rd" in connection(places, "wifi")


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
async def test_a_mistake_is_spoken_and_nothing_is_lost(places, monkeypatch, old, new, spoken):
    typed = places.card.read_text().replace(old, new, 1).encode(errors="surrogateescape")
    places.card.write_bytes(typed)
    room = Room()
    for name in ("open_speaker", "Synthesizer"):
        monkeypatch.setattr(apply, name, lambda _: room)
    with pytest.raises(SaccadeError) as mistake:
        await set_up(places)
    await speak_mistake(mistake.value, places)
    assert spoken in room.said[0]
    assert "w%rd" not in room.said[0]
    assert places.card.read_bytes() == typed
    assert not places.settings.exists()


async def test_the_command_speaks_with_the_real_voice(places, tmp_path):
    edit(places, "[camera]", f"[speaker]\nfile = {tmp_path}/said.wav\n[camera]")
    await set_up(places)
    edit(places, "rotate = 0", "rotate = 45")
    result = await asyncio.to_thread(run, "saccade-device", "setup", "--root", tmp_path)
    assert_one_line(result, "camera.rotate")
    assert (tmp_path / "said.wav").stat().st_size > 400_000


@given(st.lists(st.sampled_from(["[a]", "[A ]", "[", "x", "=", ":", "token", "'", " ", "\n", "#"])))
def test_any_text_parses_or_is_refused_with_a_reason(pieces):
    try:
        tables = setup_file.parse("".join(pieces))
    except SaccadeError as error:
        tables, reason = {}, str(error)
        assert "line" in reason or "twice" in reason
    assert all(value and "\n" not in value for table in tables.values() for value in table.values())


async def test_a_card_can_carry_the_certificate_of_a_private_bridge(bridge, places, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        tmp_path / "s.pem"
    )
    write_toml(
        bridge.data / "bridge.toml", server={"public_url": f"https://127.0.0.1:{bridge.port}"}
    )
    pair = ("saccade-bridge", "pair", "bo", "--data", bridge.data, "--card", places.boot)
    assert_one_line(run(*pair), "exists already")
    assert_one_line(run(*pair[:-1], tmp_path / "bootfs"), "is the card mounted?")
    places.card.unlink()
    assert run(*pair, "--trust", tmp_path / "ca.pem").returncode == 0
    await set_up(places)
    link = BridgeClient(load_settings(DeviceSettings, places.settings).bridge)
    async with bridge.up(certificate=tmp_path / "s.pem"):
        assert (await link.upload([])).bank
    await link.close()


def test_the_manifest_describes_the_image(tmp_path):
    raw = base64.b64encode(bytes(range(256)) * 999)
    (tmp_path / "a.img.xz").write_bytes(lzma.compress(raw))
    subprocess.run([sys.executable, ROOT / "image/manifest.py", tmp_path / "a.img.xz"], check=True)
    (entry,) = json.loads((tmp_path / "saccade.rpi-imager-manifest").read_text())["os_list"]
    assert (entry["extract_size"], entry["init_format"]) == (len(raw), "cloudinit-rpi")
    assert entry["extract_sha256"] == hashlib.sha256(raw).hexdigest()
    assert entry["url"] == (tmp_path / "a.img.xz").as_uri()
