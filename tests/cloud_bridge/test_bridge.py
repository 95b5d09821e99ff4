"""The real bridge over real sockets, through the device's own link."""

import asyncio
import time

import aiohttp
import numpy as np
import pytest
import trustme
from aiohttp import web

from cloud_bridge.settings import StorageSettings
from cloud_bridge.storage.wearers import Wearer
from device.sync.client import LinkDown
from device.sync.skill_cache import SkillCache
from device.sync.uploader import Uploader
from device.system import clock
from device.system.faults import FaultReporter
from saccade import pictures, sound, wire
from saccade.errors import SaccadeError
from saccade.gate import GateSettings
from saccade.skills.bank import Bank
from tests.fakes.model_server import pictures_in, refusal, texts_in
from tests.support import ask, keyframe, question, scene, skill


def ago(seconds):
    return wire.DeviceTime(boot="b", t=100_000 - seconds)


@pytest.fixture
def long_uptime(monkeypatch):
    monkeypatch.setattr(clock, "device_time", lambda: ago(0))


async def test_a_token_is_stored_hashed_and_can_be_revoked(bridge):
    assert not any(bridge.token.encode() in f.read_bytes() for f in bridge.data.glob("*.db*"))
    with pytest.raises(SaccadeError, match="already paired"):
        bridge.devices.pair("Ada")
    async with bridge.up(), bridge.link() as link:
        await link.upload([])
        bridge.devices.revoke("ADA")
        with pytest.raises(LinkDown, match="refused the token"):
            await link.upload([])
        with pytest.raises(LinkDown, match="refused the token"):
            await ask(link, question("q"))


@pytest.mark.parametrize("name", ["../x", "", "a/b", ".", "x" * 99])
def test_a_name_cannot_leave_the_data_folder(bridge, name):
    with pytest.raises(SaccadeError, match="is no name"):
        bridge.devices.pair(name)


async def test_an_answer_has_the_photo_eight_keyframes_and_their_ages(bridge, model, long_uptime):
    model.transcript = "What just happened?"
    bridge.wearer.set_bank(Bank([skill("what-just-happened")]), "one with no interface")
    async with bridge.up(), bridge.link() as link:
        await link.upload([keyframe(f"k{i}", at=ago(300 - 10 * i)) for i in range(30)])
        replies = await ask(link, question("q", at=ago(0)))
    assert [r.kind for r in replies] == ["heard", "sentence", "sentence", "done"]
    assert [p.shape[1] for p in pictures_in(model.requests[0])] == [160] * 8 + [640]
    assert texts_in(model.requests[0])[0] == "Taken 4 minutes before the question:"
    assert texts_in(model.requests[0])[-3:] == [
        "Taken 10 seconds before the question:",
        "Taken as the question was asked:",
        "What just happened?",
    ]
    answer = bridge.wearer.turns.get("q").answer
    assert answer.frames == ["q", "k29", "k28", "k27", "k26", "k22", "k16", "k9", "k3"]
    assert (answer.skills[0], answer.input_tokens) == ("what-just-happened", 900)


async def test_a_late_question_sees_only_what_came_before_it(bridge, long_uptime):
    async with bridge.up(), bridge.link() as link:
        await link.upload([keyframe("before", at=ago(500)), keyframe("after", at=ago(5))])
        await ask(link, question("q", at=ago(400)))
    exchange = bridge.wearer.turns.get("q")
    assert exchange.answer.frames == ["q", "before"]
    assert exchange.asked_at == pytest.approx(time.time() - 400, abs=30)


async def test_a_time_from_a_boot_never_seen_is_called_uncertain(bridge, model, long_uptime):
    async with bridge.up(), bridge.link() as link:
        await link.upload([keyframe("k", at=wire.DeviceTime(boot="earlier", t=5))])
        await ask(link, question("q"))
    assert texts_in(model.requests[0])[0].startswith("Taken at an unknown time, at least 28 hours")


async def test_wearers_are_apart(bridge):
    async with (
        bridge.up(),
        bridge.link() as ada,
        bridge.link(token=bridge.devices.pair("bo")) as bo,
    ):
        await ada.upload([keyframe("k")])
        await ask(bo, question("q"))
    assert bridge.wearers.get("bo").turns.get("q").answer.frames == ["q"]
    assert bridge.wearer.turns.get("q") is None


async def test_a_question_sent_again_is_answered_once(bridge, model):
    model.delay_s = 0.3
    async with bridge.up(), bridge.link() as link:
        first, second = await asyncio.gather(ask(link, question("q")), ask(link, question("q")))
        assert first == second == await ask(link, question("q"))
    assert len(model.requests) == 1


async def test_a_slow_model_does_not_look_like_a_dead_link(bridge, model):
    model.delay_s = 3
    async with bridge.up(), bridge.link(timeout_s=1.5) as link:
        assert (await ask(link, question("q")))[-1] == wire.Done()


async def test_a_models_failure_is_spoken_and_recorded(bridge, model):
    model.script = lambda body: refusal(404, "no such model")
    async with bridge.up(), bridge.link() as link:
        failure = (await ask(link, question("q")))[-1]
    assert "no such model" in failure.cause
    assert failure.spoken == "The model could not answer."
    assert bridge.wearer.turns.get("q").failure == failure


@pytest.mark.parametrize(
    ("speech", "cause"),
    [
        (b"not sound", "not a sound file"),
        (sound.to_opus(np.zeros(16_000, np.int16)), "no words"),
        (sound.to_opus(np.zeros(16_000 * 40, np.int16)), "longer than the limit of 30 s"),
    ],
    ids=["garbage", "silence", "too long"],
)
async def test_bad_speech_reaches_no_model(bridge, model, speech, cause):
    async with bridge.up(), bridge.link() as link:
        (failure,) = await ask(link, question("q").model_copy(update={"speech": speech}))
    assert cause in failure.cause
    assert model.paths == []


async def test_a_bad_record_is_refused_alone_and_a_repeat_is_harmless(bridge):
    wide = pictures.encode(scene(0, (5000, 8)), "jpeg", 50)
    bad = {"wide": wide, "cut": keyframe("x").picture[:-40]}
    records = [keyframe(id).model_copy(update={"picture": data}) for id, data in bad.items()]
    async with bridge.up(), bridge.link() as link:
        for _ in range(2):
            receipt = await link.upload([*records, keyframe("good")])
            assert (receipt.stored, list(receipt.refused)) == (["good"], ["wide", "cut"])
    assert [each.id for each in bridge.wearer.timeline.before(time.time(), 9)] == ["good"]


async def test_limits_of_size_and_rate(bridge):
    headers = {"Authorization": f"Bearer {bridge.token}"}
    async with bridge.up(questions_per_minute=1), bridge.link() as link:
        async with aiohttp.ClientSession(bridge.url, headers=headers) as client:
            for body, status in ((b"{}", 400), (iter_bytes(wire.MAX_MESSAGE_BYTES + 1), 413)):
                async with client.post(wire.RECORDS_ROUTE, data=body) as reply:
                    assert reply.status == status
        await ask(link, question("1"))
        with pytest.raises(LinkDown, match="asks for a pause"):
            await ask(link, question("2"))


async def iter_bytes(count):
    yield bytes(count)


def test_a_full_timeline_forgets_its_oldest(tmp_path):
    size = len(keyframe("k").picture)
    wearer = Wearer(tmp_path / "w.db", StorageSettings(keyframes_mb=3.5 * size / 1e6))
    wearer.timeline.anchor(ago(0), 1e9)
    wearer.timeline.add("d", ago(0), [keyframe(f"k{i}", at=ago(i)) for i in range(6)], {})
    assert [each.id for each in wearer.timeline.before(1e9, 9)] == ["k2", "k1", "k0"]


def test_a_slow_first_upload_does_not_put_its_keyframes_after_a_later_question(bridge):
    timeline = bridge.wearer.timeline
    timeline.anchor(ago(10), 1e9 - 10 + 25)
    timeline.add("d", ago(10), [keyframe("k", at=ago(12))], {})
    timeline.anchor(ago(-20), 1e9 + 20)
    (seen,) = timeline.before(timeline.locate(ago(0), ago(-20)).utc, 9)
    assert seen.at.utc == 1e9 - 12


async def test_tls_is_checked(bridge, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "c")
    url = bridge.url.replace("http", "https")
    async with bridge.up(certificate=tmp_path / "c"):
        async with bridge.link(url=url, ca_file=tmp_path / "ca.pem") as link:
            assert (await ask(link, question("q")))[-1] == wire.Done()
        async with bridge.link(url=url) as link:
            with pytest.raises(LinkDown, match="cannot trust"):
                await link.upload([])


async def test_the_replica_follows_the_bank_by_changes_only(bridge, store):
    async with bridge.up(), bridge.link() as link:
        replica = SkillCache(link, store.database, GateSettings())
        uplink = Uploader(link, store, replica, FaultReporter(print))
        await uplink.drain()
        seeds = await replica.current()
        assert len(seeds.skills) == 12
        kept = [each for each in seeds.skills.values() if each.name != "read-text"]
        bank = bridge.wearer.change_bank(lambda _: Bank([*kept, skill("new")]), "test")
        changes = await link.bank_changes(seeds.version)
        assert (len(changes.added), changes.removed) == (1, ["read-text"])
        uplink.hurry()
        await uplink.drain()
        assert (await replica.current()).skills == bank.skills


@pytest.mark.parametrize(
    "reply",
    [
        lambda: web.Response(text="<html>Welcome</html>"),
        lambda: web.Response(status=302, headers={"Location": "/sign-in"}),
        lambda: web.Response(body=wire.pack(wire.Receipt(stored=[], refused={}, bank="b", utc=0))),
    ],
    ids=["page", "redirect", "another receipt"],
)
async def test_a_captive_portal_leaves_the_outbox_untouched(bridge, store, reply):
    paths = []

    async def portal(request):
        paths.append(request.path)
        return reply()

    runner = web.ServerRunner(web.Server(portal))
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", bridge.port).start()
    store.add_keyframe(keyframe("k"), b"")
    async with bridge.link() as link:
        uplink = Uploader(
            link, store, SkillCache(link, store.database, GateSettings()), FaultReporter(print)
        )
        assert not await uplink.drain()
        with pytest.raises(LinkDown):
            await ask(link, question("q"))
    await runner.cleanup()
    assert store.counts()["keyframes_waiting"] == 1
    assert "/sign-in" not in paths
