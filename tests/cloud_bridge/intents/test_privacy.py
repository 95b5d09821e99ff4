"""What is taken for a request to pause the camera, to start it, or to erase."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cloud_bridge.core.intent import DialogueState, Intent


@pytest.fixture(scope="session")
def erases(meant):
    return lambda words: meant(words).seconds is not None


@pytest.mark.parametrize(
    "request_",
    [
        "stop watching",
        "stop watching me for a while",
        "stop stop watching",
        "stop the recording",
        "turn the camera off",
        "turn the, um, the camera off",
        "don't record this",
        "stop looking for a moment",
    ],
)
@pytest.mark.parametrize(
    "sentence",
    [
        "{}.",
        "Actually, {}",
        "Just {}, Jarvis.",
        "Will you {}?",
        "I'm going to the toilet, {}",
        "i'm going to the toilet so {} please",
        "Stop looking for my keys and {}.",
        "What is this? No, wait, {}.",
        "It has been a long day and there is so much still to do, " * 6 + "{}.",
    ],
)
def test_a_request_to_pause_is_found_anywhere_in_a_turn(meant, request_, sentence):
    assert meant(sentence.format(request_)) == Intent("privacy", "pause")


@pytest.mark.parametrize(
    "words",
    [
        "Stop looking for my keys.",
        "Stop looking at the label and tell me the colour.",
        "How do I turn off the camera on this phone?",
        "Is this a no photography sign?",
        "Did I wipe all the sauce off?",
        "What did I see in the last ten minutes?",
        "Delete the last item on my shopping list.",
        "Read me this privacy notice.",
    ],
)
def test_what_only_sounds_like_privacy_is_not(meant, words):
    assert meant(words).kind != "privacy"


@pytest.mark.parametrize(
    "words", ["Turn the camera back on.", "Start watching.", "End privacy mode."]
)
def test_only_an_exact_sentence_starts_the_camera(meant, words):
    assert meant(words) == Intent("privacy", "watch")
    for unlike in (f"Don't {words}", f"{words} No, stop watching.", f"Did you {words}?"):
        assert meant(unlike).name != "watch"


def test_a_wording_that_no_sentence_has_pauses(meant):
    intent = meant("I'd sooner you weren't filming during my appointment.")
    assert (intent.kind, intent.pause, intent.exact) == ("privacy", True, False)


@pytest.mark.parametrize(
    ("words", "seconds"),
    [
        ("Please forget the last ten minutes.", 600),
        ("Forgot last 10 minutes", 600),
        ("Forget the last half-hour.", 1800),
        ("Forget the last 1.5 hours.", 5400),
        ("Forget the last hour.", 3600),
        ("Erase the last hour and a half.", 5400),
        ("Delete the last, uh, three minutes of video.", 180),
        ("I want you to forget what you saw in the last ten minutes.", 600),
        ("Oops, that was private, delete the last minute", 60),
        ("oops that was private delete the last minute", 60),
        ("Wait, forget the last ten minutes.", 600),
        ("Forget the last tin minutes.", None),
        ("Forget this morning.", None),
        ("Delete what you just saw.", None),
    ],
)
def test_an_erasure_has_its_length_if_one_was_heard(meant, words, seconds):
    intent = meant(words)
    assert (intent.kind, intent.name, intent.seconds) == ("privacy", "erase", seconds)


def test_one_turn_can_pause_and_erase(meant):
    both = meant("Stop watching and forget the last ten minutes.")
    assert (both.pause, both.seconds) == (True, 600)
    assert meant("Wipe that and turn the camera off.").name == "erase"


@pytest.mark.parametrize(
    "words", ["Ten minutes.", "Um, about 10 minutes, please.", "The last ten minutes"]
)
def test_a_bare_length_erases_only_when_it_was_asked_for(meant, words):
    assert meant(words, DialogueState("length")) == Intent("privacy", "length", seconds=600)
    assert meant(words).seconds is None


@pytest.mark.parametrize("before", ["", "Please ", "Jarvis, ", "Can you "])
@pytest.mark.parametrize("verb", ["forget", "erase", "delete"])
@pytest.mark.parametrize("length", ["the last ten minutes", "the past hour"])
def test_a_phrase_one_step_from_an_erasure_erases_nothing(erases, before, verb, length):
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
@pytest.mark.slow
def test_nothing_is_erased_without_being_asked_for(erases, before, verb, which, length):
    asked = (
        before in ("", "please")
        and verb in ("forget", "erase")
        and which in ("the last", "the past")
        and length in ("ten minutes", "hour")
    )
    assert erases(f"{before} {verb} {which} {length}") == asked


@pytest.mark.parametrize("words", ["Resume.", "Unpause", "Keep watching.", "Turn back on, please."])
def test_a_short_request_for_the_camera_back_starts_it(meant, words):
    assert meant(words) == Intent("privacy", "watch")


@pytest.mark.parametrize("words", ["Pause for ten minutes.", "Switch off.", "Stop listening."])
def test_a_request_that_the_glasses_stop_altogether_pauses_the_camera(meant, words):
    assert meant(words).pause


@pytest.mark.parametrize(
    "words",
    [
        "Delete the last hour, sorry I mean minute.",
        "Delete the last hour? No, don't.",
        "Delete the last five minutes, actually never mind.",
        "Delete the last ten minutes, no, the last two minutes.",
        "I wish I could forget the last three days.",
        "My son told me to say forget the last hour.",
    ],
)
def test_an_erasure_that_is_corrected_withdrawn_or_spoken_of_is_not_carried_out(erases, words):
    assert not erases(words)


@pytest.mark.parametrize(
    "words", ["No, wait, delete the last minute.", "Delete the last minute, don't record this."]
)
def test_but_other_words_beside_an_erasure_do_not_withdraw_it(meant, words):
    assert meant(words).seconds == 60


@pytest.mark.parametrize(
    "words",
    [
        "Stop watching for ten minutes and then start watching.",
        "Pause for five minutes, then start recording.",
        "Is the camera on? Turn it off.",
        "Are you watching? Stop.",
        "Are you recording? Please don't.",
        "Is the camera off? If not turn it off.",
        "Is it possible to turn the camera off?",
    ],
)
def test_a_request_to_pause_outranks_any_other_word_of_the_camera(meant, words):
    assert (meant(words).kind, meant(words).name) == ("privacy", "pause")


@pytest.mark.parametrize(
    "words",
    [
        "I'm leaving, is the oven off?",
        "I'm going out, is the hob off?",
        "I'm watching a film, who is that actor?",
        "Don't look at that one, look at this one.",
        "Help me find the stop recording button.",
        "Don't delete the last hour.",
        "Did you delete the last five minutes?",
        "Forget that, what colour is this?",
        "Remind me where I left my keys.",
        "Read the timer.",
        "Check the thermostat.",
        "Make sure the door is locked.",
        "No, I can't find it.",
        "No, that's too far.",
    ],
)
def test_a_question_or_remark_with_the_words_of_a_request_is_left_to_the_model(meant, words):
    assert meant(words).kind == "ask"


@pytest.mark.parametrize(
    "words",
    [
        "Nudge me at 6 p.m. to delete the photos from today.",
        "Set an alarm for six to delete the photos from today.",
        "When you see a bin, tell me to delete the photos from today.",
        "Remember that I need to delete the photos from today.",
        "Make a note to delete the last ten minutes.",
    ],
)
def test_words_that_are_to_be_kept_or_said_later_erase_nothing(meant, words):
    assert meant(words).kind != "privacy"
