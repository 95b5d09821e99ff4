import aiohttp
import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

from cloud_bridge import limits
from device.sync.client import LinkDown
from saccade import wire
from tests.support import ask, question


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
