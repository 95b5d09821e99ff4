"""What is taken for an order, a gesture, an assurance or a bad photo."""

import asyncio

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import data

from cloud_bridge.answering.low_vision import CAUTION, AssuranceFilter
from cloud_bridge.core.times import Moment
from cloud_bridge.intents.commands import parse_command
from cloud_bridge.perception.quality import photo_warning
from device.sync.client import whole
from device.system import clock
from device.voice import gestures
from saccade import pictures, wire
from saccade.errors import SaccadeError

ASKED = wire.Question(id="q", at=wire.DeviceTime(boot="b", t=5000), speech=b"", photo=None)


def order(words):
    return parse_command(words, ASKED, Moment(9000))


@pytest.mark.parametrize(
    ("words", "action"),
    [
        ("Stop.", "stop"),
        ("Jarvis, stop talking!", "stop"),
        ("Thank you.", "stop"),
        ("Could you repeat that, please?", "repeat"),
        ("A bit LOUDER", "louder"),
        ("Speak more slowly.", "slower"),
        ("How much data have I used today?", "usage"),
        ("Stop watching.", "pause"),
        ("Stop watching me for a while, Jarvis.", "pause"),
        ("Stop the recording.", "pause"),
        ("Forgot last 10 minutes", "erase"),
        ("I want you to forget what you saw in the last ten minutes.", "erase"),
        ("Turn the camera back on.", "watch"),
        ("Is that a stop sign?", None),
        ("Which train is faster?", None),
        ("Forget that.", None),
        ("Is the camera on?", None),
    ],
)
def test_an_order_is_the_whole_turn(words, action):
    assert getattr(order(words), "action", None) == action


@pytest.mark.parametrize(
    ("length", "seconds"),
    [
        ("ten minutes", 600),
        ("10 minutes", 600),
        ("half-hour", 1800),
        ("1.5 hours", 5400),
        ("hour", 3600),
    ],
)
def test_forget_counts_back_from_when_it_was_spoken(length, seconds):
    erasure = order(f"Please forget the last {length}.").erasure
    assert erasure.spans == [wire.BootSpan(boot="b", start=5000 - seconds, end=5000)]
    assert erasure.utc == (9000 - seconds, 9000)


@pytest.mark.parametrize("what", ["the last tin minutes", "the last 100 days", "this morning"])
def test_a_forget_that_cannot_be_done_is_never_left_to_the_model(what):
    with pytest.raises(SaccadeError):
        order(f"Forget {what}.")


def test_one_turn_can_pause_and_forget():
    both = order("Stop watching and forget the last ten minutes.")
    assert (both.action, both.erasure.utc) == ("pause", (8400, 9000))


@given(st.text(max_size=60))
def test_nothing_is_erased_without_being_asked_for(words):
    assert not getattr(order(words), "erasure", None)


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
    named = [
        ["down", "press", *["more"] * (n - 1), *["double"] * (n == 2), *["triple"] * (n > 2)]
        for n in bursts
    ]
    assert made == [each for burst in named for each in burst]


@pytest.mark.parametrize(
    ("question", "sentence", "spoken"),
    [
        ("Is it safe to cross?", "Yes.", ""),
        ("Is it my turn to cross?", "Yes, it is.", ""),
        ("Are these pills ok?", "Yes, they are fine.", ""),
        ("What is ahead?", "The road is clear, so you can cross.", ""),
        ("Can I take these?", "They are fine to take with water.", ""),
        ("What does it say?", "The sign says walk, so cross now.", "The sign says walk,"),
        ("Can I go?", "A car is coming, so I don't think it's safe.", None),
        ("Can I go?", "No, wait until it is safe, a bus is coming.", None),
        ("Can I take these?", "The box is marked ibuprofen, 200 mg.", None),
        ("Read the label.", "Safe for children. You should take two.", None),
    ],
)
def test_an_assurance_gives_way_to_a_caution_and_nothing_else_does(question, sentence, spoken):
    assert set(AssuranceFilter(question)(sentence)) == {
        CAUTION,
        sentence if spoken is None else spoken,
    } - {""}


@pytest.mark.parametrize("name", ["coffee", "chelsea", "astronaut", "rocket"])
def test_a_dark_or_blurred_photo_is_named_and_a_good_one_is_not(name):
    good = np.ascontiguousarray(getattr(data, name)()[..., ::-1])
    spoilt = (
        good,
        good // 8,
        cv2.blur(good, (21, 1)),
        cv2.GaussianBlur(good, (0, 0), 4),
        good * 0 + 200,
    )
    flaws = [photo_warning(pictures.photo(each)) for each in spoilt]
    kinds = [[word for word in ("dark", "blurred") if word in flaw] for flaw in flaws]
    assert kinds == [[], ["dark"], ["blurred"], ["blurred"], []]


@pytest.mark.parametrize(
    ("packets", "cause"), [([b"\xff\xff"], "not Opus"), ([b"x" * 1_500_000], "over the limit")]
)
async def test_bad_parts_are_refused(bridge, packets, cause):
    async def messages():
        for _ in range(3):
            yield wire.TurnPart(packets=packets)
        async for ask in whole(wire.Ask(now=clock.stamp(), question=ASKED, streamed=True)):
            yield ask

    replies = []
    async with bridge.up(), bridge.link() as link:
        await link.converse(messages(), replies.append)
    assert cause in replies[-1].cause
