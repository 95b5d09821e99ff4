"""Settings, skills and messages, as people and programs really write them."""

import contextlib

import msgpack
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloud_bridge.settings import BridgeSettings
from device.settings import DeviceSettings
from saccade import wire
from saccade.database import Database
from saccade.errors import SaccadeError
from saccade.settings import load_settings
from saccade.skills import history
from saccade.skills.bank import Bank, apply_changes
from saccade.skills.folders import load_skills
from saccade.skills.skill import parse_skill
from tests.support import keyframe, skill

LINK = '[bridge]\nurl = "https://example.org"\ntoken = "t"\n'


def device_settings(tmp_path, text):
    (tmp_path / "d.toml").write_bytes(text.encode())
    return load_settings(DeviceSettings, tmp_path / "d.toml")


def test_a_file_from_notepad_means_the_same(tmp_path):
    clean = device_settings(tmp_path, LINK + '[conversation]\nwake_word = "okay_nabu"')
    typed = '\ufeff[Bridge]\r\nURL = "HTTPS://example.org/ "\r\n\r\nToken = " t"\r\n'
    assert device_settings(tmp_path, typed + '[conversation]\r\nWake-Word = "Okay Nabu"') == clean


@pytest.mark.parametrize("typed", ["270", '"270"', "-90", "270.0"])
def test_a_rotation_as_people_type_it(tmp_path, typed):
    assert device_settings(tmp_path, f"{LINK}[camera]\nrotate = {typed}").camera.rotate == 270


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (LINK + "[camera]\nrotate = 45", "camera.rotate: must be 0, 90, 180 or 270"),
        (LINK + "[camera]\nfsp = 4", "camera.fsp: unknown key"),
        (LINK + "[camera]\nfps = nan", "camera.fps: Input should be a finite number"),
        (LINK + "[camera]\nfps = 1\nFPS = 2", "FPS is set twice"),
        (LINK + "[camera", "not valid TOML"),
        (LINK.replace("https", "http"), "plain HTTP would show your pictures"),
        (LINK.replace("https://", ""), "bridge.url: must be an address"),
        (LINK.replace('"t"', '"a\\nb"'), "bridge.token: must be the one word"),
        ("[camera]", "bridge: missing"),
        ("a = " + "[" * 9000, "nested too deeply"),
        ("#" * 70_000, "larger than the limit"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_wrong_setting_is_named(tmp_path, text, cause):
    with pytest.raises(SaccadeError, match=cause):
        device_settings(tmp_path, text)


def test_plain_http_needs_loopback_or_leave(tmp_path):
    plain = LINK.replace("https", "http")
    for text in (plain + "allow_plain_http = true", plain.replace("example.org", "[::1]:8")):
        assert device_settings(tmp_path, text).bridge.url.startswith("http://")
    assert BridgeSettings().server.host == "127.0.0.1"


def test_a_skill_as_people_write_it(tmp_path):
    (tmp_path / "Bus").mkdir()
    card = "\ufeff\n---\nName: Read Bus_Number\ndescription: Use when: bus #9\n---\nLook.\n"
    (tmp_path / "Bus/skill.md").write_bytes(card.replace("\n", "\r\n").encode())
    (read,) = load_skills(tmp_path)
    assert (read.name, read.description, read.body) == (
        "read-bus-number",
        "Use when: bus #9",
        "Look.",
    )


@given(st.lists(st.sampled_from([*"\n\n -:[]{}&*!'\"|>#\0a", "---\n", "name: ab", "description:"])))
def test_any_card_is_a_skill_or_a_clear_error(pieces):
    with contextlib.suppress(SaccadeError):
        assert parse_skill({"SKILL.md": f"---\n{''.join(pieces)}\n---\n"}).description


banks = st.dictionaries(st.sampled_from(["aa", "bb", "cc"]), st.sampled_from("xy")).map(
    lambda bodies: Bank(skill(name, body=body) for name, body in bodies.items())
)


@given(st.none() | banks, banks)
def test_changes_lead_from_any_bank_to_any_other(old, new):
    changes = wire.unpack(wire.BankChanges, wire.pack(new.changes_since(old)))
    assert apply_changes(old, changes).skills == new.skills


def test_changes_that_do_not_add_up_leave_the_replica_as_it_was(tmp_path):
    old, new = Bank([skill("aa")]), Bank([skill("bb"), skill("cc")])
    replica = history.BankHistory(Database(tmp_path / "r.db", history.schema), 1)
    replica.change(lambda _: old, "first")
    changes = new.changes_since(old)
    half = changes.model_copy(update={"added": changes.added[:1]})
    with pytest.raises(SaccadeError, match="do not add up"):
        replica.change(lambda current: apply_changes(current, half), "cut")
    assert replica.current().version == old.version
    replica.change(lambda current: apply_changes(current, changes), "whole")
    reopened = history.BankHistory(Database(tmp_path / "r.db", history.schema), 1)
    assert (reopened.current().skills, reopened.get(old.version)) == (new.skills, None)


UPLOAD = wire.Upload(
    now=wire.DeviceTime(boot="b", t=1), records=[keyframe("k", at={"boot": "b", "t": 0})]
)


@given(st.integers(0, 120), st.binary(max_size=6), st.integers(0, 6))
def test_a_damaged_message_is_read_or_refused(at, noise, cut):
    data = wire.pack(UPLOAD)
    with contextlib.suppress(wire.BadMessage):
        assert wire.unpack(wire.Upload, data[:at] + noise + data[at + cut :]).now.t >= 0


def test_a_field_from_a_later_release_is_ignored():
    assert wire.unpack(wire.Upload, msgpack.packb(UPLOAD.model_dump() | {"new": 1})) == UPLOAD
