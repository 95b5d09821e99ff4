import pytest

from tests.fakes.talk import Talk
from tests.fakes.worker import ADD, LIST, append, calling


@pytest.mark.parametrize(
    ("limits", "calls", "spoken"),
    [
        ({"steps": 3}, 3, "more steps"),
        ({"request_dollars": 1e-6}, 1, "costing more"),
        ({"daily_calls": 2}, 2, "all that I may today"),
    ],
)
async def test_work_past_a_limit_leaves_nothing(bridge, model, files, limits, calls, spoken):
    bridge.agent, bridge.service["name"] = limits, "gpt-4o"
    model.script = lambda body: calling(append(LIST, "- more"), model="gpt-4o")
    async with bridge.up(), bridge.link() as link:
        await Talk(link, model)(ADD)
    failure = bridge.wearer.turns.latest(1)[0].failure
    assert spoken in failure.spoken
    assert failure.spoken.endswith("I have changed nothing.")
    assert (len(model.requests), (files / LIST).exists()) == (calls, False)
