"""Who may reach what, and the limits on how much and how often."""

import asyncio
import io
import re
import sqlite3
import threading
import time
import zipfile
from contextlib import closing

import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

from cloud_bridge import limits
from cloud_bridge.api import uploads
from cloud_bridge.page import sessions
from cloud_bridge.routes import make_app
from cloud_bridge.storage import backup, devices
from cloud_bridge.storage.devices import Caller, DeviceRegistry
from device.sync.client import LinkDown
from saccade.database import Database
from saccade.skills.bank import Bank
from tests.fakes.model_server import chat
from tests.fakes.owner import signed_in, visitor
from tests.fakes.talk import Talk
from tests.support import keyframe, run, skill

OPEN = ("/healthz", "/sign-in")


def routes(name="x"):
    """Every method and path that the router has, with that name in each of a path's gaps."""
    app = make_app(None)
    return [(r.method, re.sub(r"{\w+}", name, r.resource.canonical)) for r in app.router.routes()]


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


async def statuses(client, chosen, **options):
    return {(await client.send(*route, **options)).status for route in chosen}


async def test_only_the_health_check_and_the_sign_in_work_without_credentials(bridge):
    closed = [route for route in routes() if route[1] not in OPEN]
    strays = ("/nowhere", "/sign-in/", "/healthz/x", "/v1", "/v1/", "/v1/nowhere", "/%76%31/models")
    assert len(closed) > 60
    async with bridge.up(), visitor(bridge) as nobody:
        guesses = [{}, bearer(""), bearer("sac_" + "0" * 48), {"Cookie": f"{sessions.COOKIE}=x"}]
        for headers in guesses:
            asked = closed + [("GET", path) for path in strays]
            assert await statuses(nobody, asked, headers=headers) == {401}
        assert await statuses(nobody, [("GET", path) for path in OPEN]) == {200}


async def test_each_kind_of_credential_opens_only_its_own_routes(bridge):
    pages = [r for r in routes() if not r[1].startswith("/v1/") and r[1] not in OPEN]
    api = [route for route in routes() if route[1].startswith("/v1/")]
    of_glasses = [route for route in api if not route[1].startswith(("/v1/chat", "/v1/models"))]
    program = bridge.devices.pair("script", "ada", "program")
    async with bridge.up(), signed_in(bridge) as owner, visitor(bridge) as other:
        for token in (bridge.token, program, owner.key):
            headers = bearer(token) | {"Cookie": f"{sessions.COOKIE}={token}"}
            assert await statuses(other, pages, headers=headers) == {401}
        for token in (bridge.token, program):
            assert (await other.post("/sign-in", key=token)).status == 401
        assert await statuses(other, of_glasses, headers=bearer(program)) == {403}
        assert await statuses(other, api, headers=bearer(owner.key)) == {401}
        assert await statuses(owner, api) == {401}


async def test_one_wearer_reaches_nothing_of_another(bridge, model):
    model.script = lambda body: chat(["Marzipan."])
    bridge.devices.pair("secret", "ada")
    bridge.wearer.set_bank(Bank([skill("secret", body="Marzipan.")]), "marzipan")
    bridge.wearer.workspace.folder.write("secret", b"marzipan")
    async with bridge.up(), bridge.link() as link, signed_in(bridge, "bo") as bo:
        await link.upload([keyframe("secret")])
        await Talk(link, model)("What is the marzipan?", id="secret")
        await Talk(link, model)("Remember that I like marzipan.")
        fields = {"name": "../ada/secret", "sure": "on", "verdict": "wrong", "wearer": "ada"}
        for method, path in routes("secret") + routes("1"):
            if method == "GET" and path not in OPEN:
                shown = await bo.get(path, **fields)
                assert not shown.headers["Content-Type"].startswith("image"), path
                assert b"arzipan" not in shown.body, path
                assert shown.status < 500, path
            elif method == "POST" and not path.startswith("/sign-"):
                assert (await bo.post(path, fields)).status < 500, path
        assert "is taken" in (await bo.post("/devices", name="secret")).text
        with zipfile.ZipFile(io.BytesIO((await bo.post("/export")).body)) as archive:
            assert not any(b"arzipan" in archive.read(name) for name in archive.namelist())
        await bo.post("/delete-everything", wearer="bo")
    assert Caller("secret", "ada") in bridge.devices.all()
    assert bridge.wearer.cases.get("secret").verdict is None
    assert bridge.wearer.workspace.folder.read("secret") == b"marzipan"
    assert [*bridge.wearer.bank().skills] == ["secret"]
    assert bridge.wearer.timeline.picture("secret")


async def test_no_form_is_taken_from_another_site_or_session(bridge):
    forms = [r for r in routes() if r[0] == "POST" and not r[1].startswith(("/v1/", "/sign-in"))]
    async with bridge.up(), signed_in(bridge) as owner, signed_in(bridge, key=owner.key) as other:
        for csrf in ({}, {"csrf": ""}, {"csrf": other.csrf}, {"csrf": "é"}):
            assert await statuses(owner, forms, data=csrf) == {403}
        for headers in (
            {"Sec-Fetch-Site": "cross-site"},
            {"Sec-Fetch-Site": "same-site"},
            {"Origin": "http://127.0.0.1:1"},
            {"Origin": "null"},
        ):
            options = {"data": {"csrf": owner.csrf, "key": owner.key}, "headers": headers}
            assert await statuses(owner, [*forms, ("POST", "/sign-in")], **options) == {403}
        own = {"data": {"csrf": owner.csrf, "fact": "x"}, "headers": {"Origin": bridge.url}}
        assert (await owner.send("POST", "/memories", **own)).status == 200


async def test_keys_and_sessions_are_stored_hashed_and_can_be_ended(bridge, monkeypatch):
    async with bridge.up(), signed_in(bridge) as owner, signed_in(bridge, key=owner.key) as phone:
        (cookie,) = owner.client.cookie_jar
        assert (cookie["httponly"], cookie["samesite"]) == (True, "Lax")
        stored = b"".join(path.read_bytes() for path in bridge.data.glob("*.db*"))
        assert not any(secret.encode() in stored for secret in (owner.key, cookie.value))
        await owner.post("/sign-out")
        assert bridge.devices.signed_in(cookie.value) is None
        assert (await phone.get("/")).status == 200
        key = bridge.devices.owner_key("ada")
        assert (await phone.get("/")).status == 401
        assert (await phone.post("/sign-in", key=owner.key)).status == 401
    session, later = bridge.devices.sign_in(key), time.time() + devices.SESSION_S + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert bridge.devices.signed_in(session) is None


async def test_guessing_at_keys_is_slowed_for_that_address_alone(bridge):
    async with bridge.up(), visitor(bridge) as guesser, visitor(bridge) as owner:
        guesser.client.headers["X-Forwarded-For"] = "192.0.2.7"
        tries = [await guesser.post("/sign-in", key="sac_0") for _ in range(12)]
        assert [each.status for each in tries] == [401] * 10 + [429] * 2
        assert 0 < int(tries[-1].headers["Retry-After"]) <= 60
        assert (await owner.post("/sign-in", key=bridge.devices.owner_key("ada"))).status == 200


async def test_a_body_that_says_it_is_too_large_is_refused_unread(bridge):
    session = bridge.devices.sign_in(bridge.devices.owner_key("ada"))
    credentials = f"Authorization: Bearer {bridge.token}\r\nCookie: {sessions.COOKIE}={session}"
    async with bridge.up():
        for path in ("/sign-in", "/memories", "/v1/records", "/v1/chat/completions"):
            reader, writer = await asyncio.open_connection("127.0.0.1", bridge.port)
            head = f"POST {path} HTTP/1.1\r\nHost: b\r\nContent-Length: 4000001"
            writer.write(f"{head}\r\n{credentials}\r\n\r\n".encode())
            assert b" 413 " in await reader.readline()
            writer.close()


async def test_requests_have_a_rate_for_each_token(bridge):
    other = bridge.devices.pair("bo")
    async with bridge.up(requests_per_minute=2), visitor(bridge) as client:
        tokens = [bridge.token] * 3 + [other]
        replies = [await client.send("GET", "/v1/models", headers=bearer(t)) for t in tokens]
    assert [each.status for each in replies] == [200, 200, 429, 200]


async def test_a_bridge_that_is_behind_turns_uploads_away_until_it_has_room(bridge, monkeypatch):
    busy, free, image_descriptor = threading.Event(), threading.Event(), uploads.image_descriptor

    def slowly(picture):
        busy.set()
        free.wait(30)
        return image_descriptor(picture)

    monkeypatch.setattr(limits, "UPLOADS_AT_ONCE", 1)
    monkeypatch.setattr(uploads, "image_descriptor", slowly)
    token = bridge.devices.pair("bo")
    async with bridge.up(), bridge.link() as ada, bridge.link(token=token) as bo:
        first = asyncio.create_task(ada.upload([keyframe("k1")]))
        await asyncio.to_thread(busy.wait, 30)
        with pytest.raises(LinkDown, match="asks for a pause"):
            await bo.upload([keyframe("k2")])
        free.set()
        assert (await first).stored == ["k1"]
        assert (await bo.upload([keyframe("k2")])).stored == ["k2"]


@given(st.lists(st.tuples(st.integers(0, 40), st.sampled_from("ab")), max_size=60))
def test_a_rate_refuses_exactly_those_over_it_in_any_minute(steps):
    now, admitted = 0, {"a": [], "b": []}
    rate = limits.RateLimit("requests", 3, lambda: now)
    for wait, caller in steps:
        now += wait
        if sum(now - at < 60 for at in admitted[caller]) < 3:
            rate.count(caller)
            admitted[caller].append(now)
        else:
            with pytest.raises(web.HTTPTooManyRequests) as refusal:
                rate.count(caller)
            assert int(refusal.value.headers["Retry-After"]) == admitted[caller][-3] + 60 - now


def test_pairings_from_before_roles_open_and_restore_as_glasses(tmp_path):
    first = devices.Migrations("devices")
    first(name="m001_devices")(devices.m001_devices)
    Database(tmp_path / "old" / devices.FILE_NAME, first).close()
    with closing(sqlite3.connect(tmp_path / "old" / devices.FILE_NAME)) as db, db:
        db.execute("INSERT INTO devices VALUES ('ada', 'ada', ?, 0)", [devices._hash("token")])
    with closing(DeviceRegistry(tmp_path / "new")) as present:
        session = present.sign_in(key := present.owner_key("ada"))
    backup.restore(tmp_path / "old", tmp_path / "new", lambda *_: None)
    for folder in ("new", "old"):
        with closing(DeviceRegistry(tmp_path / folder)) as opened:
            assert opened.find("token") == Caller("ada", "ada", role="glasses")
            assert opened.signed_in(session) is None
            assert bool(opened.sign_in(key)) == (folder == "new")


def test_the_command_issues_a_key_to_the_only_wearer(bridge):
    key = run("saccade-bridge", "owner", "--data", bridge.data).stdout.split()[-1]
    assert bridge.devices.signed_in(bridge.devices.sign_in(key)).wearer == "ada"
