"""The check on the event loop catches the product, and leaves the tests alone."""

import asyncio

from saccade.files import read_text
from tests.blocking import ROOT


def product_coroutine(body):
    """A coroutine function whose file is in the product."""
    names = {"read_text": read_text, "asyncio": asyncio}
    exec(compile(f"async def f(path): {body}", ROOT / "device/example.py", "exec"), names)
    return names["f"]


async def test_a_blocking_call_in_a_coroutine_of_the_product_is_caught(blocking_calls):
    await product_coroutine("read_text(path, 100_000)")(ROOT / "LICENSE")
    assert blocking_calls
    assert all(call.endswith("device/example.py:1") for call in blocking_calls)
    blocking_calls.clear()


async def test_the_same_call_passes_on_a_thread_or_from_a_test(blocking_calls):
    await product_coroutine("await asyncio.to_thread(read_text, path, 100_000)")(ROOT / "LICENSE")
    read_text(ROOT / "LICENSE", 100_000)
    assert blocking_calls == []
