"""Views when the glasses do not send them."""

import asyncio

from cloud_bridge.pipeline.device_requests import DeviceRenderer, DeviceRequests
from saccade import pictures, wire
from saccade.skills.bank import Bank
from tests.support import ask, held_label, question, skill, until

LABEL = held_label()


READ = skill("read", view={"focus": "text"}, layout={"keep_overview": False})


async def test_the_preview_serves_if_the_device_goes_away(bridge, model):
    model.transcript = "What does this label say?"
    bridge.wearer.set_bank(Bank([READ]), "test")
    asked = question("q1").model_copy(update={"photo": pictures.photo(LABEL), "source_px": 2304})
    wanted = asyncio.Event()

    async def never(want):
        wanted.set()
        await asyncio.Future()

    async with bridge.up(), bridge.link() as link:
        asking = asyncio.create_task(ask(link, asked, never))
        await asyncio.wait_for(wanted.wait(), 20)
        asking.cancel()
        record = await until(lambda: bridge.wearer.turns.get("q1"), 5)
    assert record.answer.views == ["crop from the preview"]


async def test_silent_glasses_are_waited_for_once():
    wants, request = [], wire.ViewRequest(id="a", long_edge=100)
    glasses = DeviceRenderer(DeviceRequests(wants.append), 2304, 0.01)
    assert [await glasses.render(READ, [request]) for _ in range(3)] == [[None]] * 3
    assert len(wants) == 1
