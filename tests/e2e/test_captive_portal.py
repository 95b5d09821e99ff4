import pytest
from aiohttp import web

from device.sync.client import LinkDown
from device.sync.skill_cache import SkillCache
from device.sync.uploader import Uploader
from device.system.faults import FaultReporter
from saccade import wire
from saccade.gate import GateSettings
from tests.support import ask, keyframe, question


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
        uploader = Uploader(
            link, store, SkillCache(link, store.database, GateSettings()), FaultReporter(print)
        )
        assert not await uploader.drain()
        with pytest.raises(LinkDown):
            await ask(link, question("q"))
    await runner.cleanup()
    assert store.counts()["keyframes_waiting"] == 1
    assert "/sign-in" not in paths
