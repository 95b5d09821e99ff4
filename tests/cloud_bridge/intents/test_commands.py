"""What is taken for a command to the glasses."""

import pytest
from cloud_bridge.intents.commands import parse_command
from hypothesis import given, settings
from hypothesis import strategies as st

from cloud_bridge.core.times import Moment
from saccade import wire
from saccade.errors import SaccadeError

ASKED = wire.Question(id="q", at=wire.DeviceTime(boot="b", t=5000), speech=b"", photo=None)


def command(words):
    return parse_command(words, ASKED, Moment(9000))


def erases(words):
    try:
        return bool(getattr(command(words), "erasure", None))
    except SaccadeError:  # which says that nothing was erased
        return False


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
def test_a_command_is_the_whole_turn(words, action):
    assert getattr(command(words), "action", None) == action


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
    erasure = command(f"Please forget the last {length}.").erasure
    assert erasure.spans == [wire.BootSpan(boot="b", start=5000 - seconds, end=5000)]
    assert erasure.utc == (9000 - seconds, 9000)


@pytest.mark.parametrize("what", ["the last tin minutes", "the last 100 days", "this morning"])
def test_a_forget_that_cannot_be_done_is_never_left_to_the_model(what):
    with pytest.raises(SaccadeError):
        command(f"Forget {what}.")


def test_one_turn_can_pause_and_forget():
    both = command("Stop watching and forget the last ten minutes.")
    assert (both.action, both.erasure.utc) == ("pause", (8400, 9000))


@pytest.mark.parametrize("before", ["", "Please ", "Jarvis, ", "Can you "])
@pytest.mark.parametrize("verb", ["forget", "erase", "delete"])
@pytest.mark.parametrize("length", ["the last ten minutes", "the past hour"])
def test_a_phrase_one_step_from_an_erasure_erases_nothing(before, verb, length):
    assert erases(f"{before}{verb} {length}")
    near_misses = [
        f"{before}don't {verb} {length}",
        f"{before}never {verb} {length}",
        f"{before}tell me how to {verb} {length}",
        f"{before}describe {length}",
        f"{before}{verb} {length} of the film",
        f"{before}{verb} the next ten minutes",
        f"{before}{verb} that",
        f"Did you {verb} {length}?",
        f"I always {verb} {length}",
        f"The sign says {verb} {length}",
    ]
    assert [each for each in near_misses if erases(each)] == []


@given(
    st.sampled_from(["", "please", "don't", "why"]),
    st.sampled_from(["forget", "erase", "remember", ""]),
    st.sampled_from(["the last", "the past", "the next", ""]),
    st.sampled_from(["ten minutes", "hour", "ten receipts", ""]),
)
@settings(max_examples=256)
def test_nothing_is_erased_without_being_asked_for(before, verb, which, length):
    asked = (
        before in ("", "please")
        and verb in ("forget", "erase")
        and which in ("the last", "the past")
        and length in ("ten minutes", "hour")
    )
    assert erases(f"{before} {verb} {which} {length}") == asked


@given(st.text(max_size=60))
def test_any_text_is_parsed_without_an_error_or_an_erasure(words):
    assert not getattr(command(words), "erasure", None)
