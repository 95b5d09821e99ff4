"""The reading of requests for a standing watch."""

from cloud_bridge.intents.grammar import shared_grammar
from cloud_bridge.intents.watches import read_watch

READ = {
    "Tell me when you see my keys.": ("keys", False, ""),
    "Keep an eye out for an empty seat, and let me know.": ("empty seat", False, ""),
    "Remind me to post my letter when you see a post box.": (
        "post box",
        False,
        "to post your letter",
    ),
    "When you see a post box, remind me to post it.": ("post box", False, "to post it"),
    "Tell me when you see the exit sign.": ("exit", True, ""),
    "Let me know if you spot a sign that says Platform 4.": ("platform 4", True, ""),
    "Tell me when you see the 42 bus.": ("42", True, ""),
    "Tell me when you see the number 42 bus.": ("42", True, ""),
    "Tell me when you see my car keys.": ("car keys", False, ""),
}


def test_a_thing_or_a_text_is_named_with_any_errand(meant):
    for words, expected in READ.items():
        intent = meant(words)
        assert (intent.kind, intent.name) == ("reminder", "watch"), words
        read = read_watch(shared_grammar(), intent.text)
        assert (read.target.name, read.target.is_text, read.errand) == expected


def test_what_is_no_single_thing_has_no_target():
    for seen in (
        "my keys or my wallet",
        "that the light has turned green",
        "it",
        "my keys for the next ten minutes",
        "a b c d e f g h",
    ):
        assert read_watch(shared_grammar(), f"Tell me when you see {seen}.").target is None


def test_a_watch_for_a_hazard_is_refused():
    for seen in ("cars", "a car coming", "oncoming traffic", "the stairs", "the green man"):
        read = read_watch(shared_grammar(), f"Warn me if you see {seen}.")
        assert (read.target, read.refusal) == (None, "no_hazards")


def test_a_question_about_now_sets_no_watch(meant):
    for words in (
        "Tell me if you see my keys.",
        "Can you see my keys?",
        "When did you see my keys?",
    ):
        assert meant(words).kind == "ask"


def test_ending_a_watch_does_not_pause_the_camera_and_pausing_is_no_watch(meant):
    assert meant("You can stop looking out for the bus.").name == "cancel_watch"
    assert meant("Don't tell me when you see my keys.").name == "cancel_watch"
    assert meant("Stop watching for my keys.").name == "cancel_watch"
    assert meant("Stop watching for a bit.").name == "pause"


def test_a_device_that_has_no_example_is_for_the_home_and_the_camera_is_not(meant):
    assert meant("Turn off the aquarium pump.").kind == "home"
    assert meant("Disarm the alarm.").kind == "home"
    assert meant("Turn off the alarm.").kind == "reminder"
    assert meant("Pause the music.").kind == "home"
    assert meant("Ask Home Assistant, is the door locked?").text == "is the door locked"
    assert meant("Delete that email.").kind == "ask"
    assert meant("Turn off the video.").kind == "privacy"
