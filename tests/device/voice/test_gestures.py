"""The gestures of the button."""

import asyncio

from hypothesis import given
from hypothesis import strategies as st

from device.voice import gestures


@given(st.lists(st.integers(1, 5), min_size=1, max_size=4))
def test_each_burst_of_presses_is_one_gesture(bursts):
    async def press():
        button = gestures.GestureDetector(made.append)
        for count in bursts:
            for down in (True, False) * count:
                button.moved(down)
            button._timer.cancel()
            button._rested()

    made = []
    asyncio.run(press())
    named = []
    for count in bursts:
        named += ["down", "press", *["more"] * (count - 1)]
        if count > 1:
            named.append("double" if count == 2 else "triple")
    assert made == named
