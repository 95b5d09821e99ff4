"""What is taken for a command, a request about files, or a reply to the glasses' own question."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloud_bridge.core.intent import DialogueState, Intent


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("Stop.", "stop"),
        ("Jarvis, stop talking!", "stop"),
        ("Stop looking for my keys.", "stop"),
        ("Thank you.", "dismiss"),
        ("Could you repeat that, please?", "repeat"),
        ("Say that again.", "repeat"),
        ("A bit LOUDER", "louder"),
        ("Speak more slowly.", "slower"),
        ("You speak too slowly.", "faster"),
        ("How much data have I used today?", "usage"),
        ("Join this Wi-Fi.", "join_wifi"),
        ("Hey Jarvis, can you connect to the WiFi, please?", "join_wifi"),
        ("Scan the Wi-Fi QR code.", "join_wifi"),
        ("Add a new wifi network", "join_wifi"),
        ("What's the Wi-Fi password on this card?", None),
        ("How do I connect to the Wi-Fi here?", None),
        ("Don't join this Wi-Fi.", None),
        ("Scan this QR code.", None),
        ("How much battery is left?", "battery"),
        ("What's the battery level?", "battery"),
        ("How much battery does this phone have?", None),
        ("What's the battery level on this?", None),
        ("Shut down, please.", "shut_down"),
        ("Turn the glasses off.", "shut_down"),
        ("How do I shut down this laptop?", None),
        ("No, don't shut down.", "stop"),
        ("Shut down the camera.", None),
        ("Is that a stop sign?", None),
        ("Which train is faster?", None),
        ("Forget that.", None),
        ("Is the camera on?", None),
        ("Stop looking for my keys, I found them, what's this instead?", None),
    ],
)
def test_a_command_is_the_whole_turn(meant, words, name):
    intent = meant(words)
    assert (intent.name if intent.kind == "command" else None) == name


@pytest.mark.parametrize(
    ("permission", "sentences"),
    {
        "add": [
            "Add this to my shopping list",
            "Hey Jarvis, could you log this receipt, please?",
            "Save this business card.",
            "Put eggs on the shopping list.",
            "Add two tins of beans.",
            "Make a note that the boiler was serviced.",
            "Write that number down.",
            "Read this and add it to my notes.",
            "We're out of milk. Add it to my shopping list.",
            "Alright, log this receipt.",
            "Read this card and save it.",
            "Add milk and clear tape to my shopping list.",
            "Add washing-up liquid and 6 eggs.",
            "Remember to add milk to my shopping list.",
        ],
        "change": [
            "Take milk off my shopping list.",
            "Clear the list.",
            "Delete the last item on my shopping list.",
            "Delete the last receipt.",
            "Delete everything on my shopping list.",
            "Cross off the eggs.",
            "Remove milk from shopping list.",
            "Add tea to my list and take milk out of my list.",
        ],
        "read": [
            "What's on my shopping list?",
            "What's on the list?",
            "How much did I spend at the baker's?",
        ],
        None: [
            "What does this receipt say?",
            "Read the ingredients list.",
            "Read this note.",
            "Add up these prices.",
            "How much water should I add to this?",
            "Where did I put my keys?",
            "How do I log in here?",
            "Does this save energy?",
            "Can you check if the stove is off?",
            "Correct me if I'm wrong, is that the wine list?",
            "Can you add these prices for me?",
            "Add 15 percent tip to this bill.",
            "Save the Children, what is that?",
            "Can I cook this and save it for later?",
            "Read the list of ingredients.",
            "Is there gluten in the list of ingredients?",
            "What is the list price?",
            "Read this shopping list.",
            "Change of subject, what is this?",
        ],
    }.items(),
)
def test_the_words_settle_what_may_be_done(meant, permission, sentences):
    found = {each: meant(each).permission for each in sentences}
    assert found == dict.fromkeys(sentences, permission)


@pytest.mark.parametrize("apology", ["Sorry to bother you,", "I hate to interrupt, but"])
@pytest.mark.parametrize(
    ("words", "kind"),
    [
        ("what colour is this?", "ask"),
        ("what time is it?", "clock"),
        ("turn off the kitchen light.", "home"),
        ("stop recording.", "privacy"),
    ],
)
def test_an_apology_does_not_change_what_is_meant(meant, apology, words, kind):
    assert meant(f"{apology} {words}").kind == kind


def test_just_after_work_on_files_none_need_be_named(meant):
    at_work = DialogueState(permission="add", changed=True)
    for words in ("Remove the milk.", "Make that two.", "Delete that."):
        assert meant(words, at_work).permission == "change"
    assert meant("Make that two.").permission != "change"
    assert meant("No, it's oat milk.", at_work).corrects
    assert meant("What is this?", at_work) == Intent("ask")


def test_undo_is_a_whole_turn(meant):
    sayings = ("Undo that.", "No, undo.", "Take that back!", "Oops, can you undo that for me?")
    assert {meant(each) for each in sayings} == {Intent("files", "undo")}
    assert meant("Undo the last change.") == Intent("files", "undo_last")
    assert meant("How do I undo that knot?") == Intent("ask")


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("Yes.", "confirm"),
        ("Um, yeah, go ahead, please.", "confirm"),
        ("Okay.", "confirm"),
        ("No.", "decline"),
        ("No, don't.", "decline"),
        ("No thanks.", "decline"),
        ("Yes, but what is this?", None),
        ("Yes?", None),
        ("Yes, no, wait.", None),
        ("Thank you.", None),
    ],
)
def test_only_a_plain_yes_confirms_and_only_when_one_is_awaited(meant, words, name):
    replies = ("confirm", "decline")
    intent = meant(words, DialogueState("confirmation"))
    assert (intent.name if intent.name in replies else None) == name
    assert meant(words).name not in replies


@pytest.mark.parametrize(
    ("transcript", "words"),
    [
        ("[BLANK_AUDIO]", ""),
        ("(coughs)", ""),
        (" *door slams* [MUSIC PLAYING] ", ""),
        ("\u266a la la la \u266a", ""),
        ("you", ""),
        ("You. You. You.", ""),
        ("Thanks for watching!", ""),
        ("Thank you for watching. Bye.", ""),
        ("Subtitles by the Amara.org community", ""),
        ("-", ""),
        ("(coughs) What is this? [BLANK_AUDIO]", "What is this?"),
        ("Thank you.", "Thank you."),
        ("Her number is (555) 010-2345.", "Her number is (555) 010-2345."),
        ("What is 5 * 3 * 2?", "What is 5 * 3 * 2?"),
        ("Are you watching?", "Are you watching?"),
    ],
)
def test_sound_tags_and_what_whisper_makes_of_noise_are_no_words(recognizer, transcript, words):
    assert recognizer.words_in(transcript) == words


@given(st.text(max_size=60), st.sampled_from([None, "length", "confirmation", "details", "answer"]))
def test_any_text_is_understood_without_an_error_and_erases_nothing(meant, words, awaited):
    assert meant(words, DialogueState(awaited, "add" if awaited else None)).seconds is None
