"""Who may reach what, and the limits on how much and how often."""

import asyncio
import io
import re
import zipfile

import pytest

from cloud_bridge.page import sessions
from cloud_bridge.routes import make_app
from cloud_bridge.storage.devices import Caller
from saccade.skills.bank import Bank
from tests.fakes.model_server import chat
from tests.fakes.owner import signed_in, visitor
from tests.fakes.talk import Talk
from tests.support import keyframe, skill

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
    of_programs = ("/v1/chat", "/v1/models", "/v1/mcp")
    of_glasses = [route for route in api if not route[1].startswith(of_programs)]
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


@pytest.mark.realtime
async def test_a_body_that_says_it_is_too_large_is_refused_unread(bridge):
    session = bridge.devices.sign_in(bridge.devices.owner_key("ada"))
    credentials = f"Authorization: Bearer {bridge.token}\r\nCookie: {sessions.COOKIE}={session}"
    async with bridge.up():
        limits = dict.fromkeys(("/sign-in", "/memories", "/v1/records"), 4_000_000)
        for path, limit in (limits | {"/v1/chat/completions": 28_000_000}).items():
            reader, writer = await asyncio.open_connection("127.0.0.1", bridge.port)
            head = f"POST {path} HTTP/1.1\r\nHost: b\r\nContent-Length: {limit + 1}"
            writer.write(f"{head}\r\n{credentials}\r\n\r\n".encode())
            assert b" 413 " in await reader.readline()
            writer.close()


async def test_requests_have_a_rate_for_each_token(bridge):
    other = bridge.devices.pair("bo")
    async with bridge.up(requests_per_minute=2), visitor(bridge) as client:
        tokens = [bridge.token] * 3 + [other]
        replies = [await client.send("GET", "/v1/models", headers=bearer(t)) for t in tokens]
    assert [each.status for each in replies] == [200, 200, 429, 200]
