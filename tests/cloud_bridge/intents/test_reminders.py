"""What the wearer hears for each way of asking for a timer, an alarm or a reminder."""

from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloud_bridge.core.intent import DialogueState
from cloud_bridge.intents.grammar import shared_grammar
from cloud_bridge.intents.reminders import read_request
from cloud_bridge.intents.schedules import UnclearTime, schedule_of
from cloud_bridge.intents.time_phrases import take_times
from saccade.reminders import exact_length
from tests.fakes.diary import Diary
from tests.support import LONDON, MONDAY

NOW = datetime.fromtimestamp(MONDAY, LONDON)
SET = {
    "Ten minutes for the pasta.": "pasta timer is set for 10 minutes",
    "Ten minutes on the timer.": "timer is set for 10 minutes",
    "Set a 10-minute timer.": "timer is set for 10 minutes",
    "Set a timer for 45.": "timer is set for 45 minutes",
    "Set a timer for an hour and a half.": "timer is set for 1 hour and 30 minutes",
    "Set a timer for 2 minutes 30.": "timer is set for 2 minutes and 30 seconds",
    "Wake me up at seven.": "alarm is set for 7 AM tomorrow",
    "Wake me at half four.": "alarm is set for 4:30 PM today",
    "Set an alarm for 630.": "alarm is set for 6:30 PM today",
    "Set an alarm for ten to six.": "alarm is set for 5:50 PM today",
    "Set an alarm for 12.30 a.m.": "alarm is set for 12:30 AM tomorrow",
    "Set an alarm for 1 tonight.": "alarm is set for 1 AM tomorrow",
    "Set an alarm for midnight.": "alarm is set for midnight tonight",
    "Set an alarm for 4 pm Thursday.": "alarm is set for 4 PM on Thursday, April 2",
    "Wake me at quarter to twelve tomorrow morning.": "alarm is set for 11:45 AM tomorrow",
    "Remind me at five to cancel the meeting on Friday.": (
        "reminder to cancel the meeting on Friday is set for 5 PM today"
    ),
    "Every weekday at eight.": "alarm is set for 8 AM every weekday, starting tomorrow",
    "Remind me at six to take my tablets.": "reminder to take your tablets is set for 6 PM today",
    "Remind me tomorrow to call Bo at four.": "reminder to call Bo is set for 4 PM tomorrow",
    "Remind me to cancel the gym at 5.": "reminder to cancel the gym is set for 5 PM today",
    "Remind me at six to book a table at eight.": (
        "reminder to book a table at eight is set for 6 PM today"
    ),
    "Remind me to take 2 tablets at 9 every night.": (
        "reminder to take 2 tablets is set for 9 PM every day, starting today"
    ),
    "Remind me on May 5th at 9 to pay.": "reminder to pay is set for 9 AM on Tuesday, May 5",
    "Set an alarm for ten ten.": "alarm is set for 10:10 PM today",
    "Set a second timer for 5 minutes.": "timer is set for 5 minutes",
    "Remind me at 6 to take 1/2 a tablet.": "reminder to take 1/2 a tablet is set for 6 PM today",
    "Remind me at 6, turn off the oven.": "reminder saying turn off the oven is set for 6 PM today",
    "Remind me at 9 to stop watching TV.": "reminder to stop watching TV is set for 9 PM today",
    "Remind me at 6 to tidy up and delete the last hour.": (
        "reminder to tidy up and delete the last hour is set for 6 PM today"
    ),
    "Remind me at 8 that the bins go out tomorrow.": (
        "reminder that the bins go out tomorrow is set for 8 PM today"
    ),
    "Remind me to call Tom tomorrow at 5 about the car.": (
        "reminder to call Tom about the car is set for 5 PM tomorrow"
    ),
    "Remind me on Friday the 10th at 9 to pay.": (
        "reminder to pay is set for 9 AM on Friday, April 10"
    ),
    "Remind me to stretch every 4 hours.": (
        "reminder to stretch is set for 4 hours from now, and then every 4 hours"
    ),
}
REFUSED = {
    "Set a timer for one hundred and twenty seconds.": "didn't understand",
    "Set an alarm for 7 every day except Sunday.": "exceptions",
    "Set an alarm for 25 o'clock.": "didn't understand",
    "Remind me to pay the rent every month at 9.": "didn't understand",
    "Remind me to take my tablets at 8 a.m. and 8 p.m.": "didn't understand",
    "Remind me on the 31st of February at 9 to pay.": "didn't understand",
    "Remind me to take my pills every 8 hours starting at six.": "didn't understand",
    "Remind me to take my pills twice a day at eight.": "didn't understand",
    "Remind me to swim on Monday and Wednesday at six.": "didn't understand",
    "Remind me to swim every day at six for a week.": "didn't understand",
    "Set an alarm for 5 pm New York time.": "didn't understand",
    "Set a timer for 1:30.": "didn't understand",
    "Set an alarm at 9 this morning.": "has passed",
    "Set a timer for 400 days.": "A year ahead is the most",
    "Remind me every 5 seconds to blink.": "Once a minute",
    "Remind me to post the letter when I get home.": "only go by a time",
    "Remind me on Friday the 11th at 9 to pay.": "didn't understand",
    "Remind me to leave 10 minutes before my bus at 6.": "didn't understand",
    "Remind me every hour to drink water until 5.": "didn't understand",
    "Start a stopwatch.": "no stopwatch",
    "Pause the timer.": "can't pause",
}


@pytest.fixture
def diary(recognizer):
    return Diary(recognizer)


def test_the_confirmation_repeats_the_time_that_was_understood(recognizer):
    assert {words: Diary(recognizer).say(words) for words in SET} == {
        words: f"Your {said}." for words, said in SET.items()
    }


def test_a_time_that_is_only_partly_understood_sets_nothing(recognizer):
    for words, said in REFUSED.items():
        diary = Diary(recognizer)
        assert said in diary.say(words), words
        assert not diary.stored


def test_a_missing_time_is_asked_for_and_a_wrong_one_can_be_corrected(diary):
    assert diary.say("Remind me tomorrow to ring the dentist.") == "At what time should it ring?"
    assert diary.say("Nine.") == "Your reminder to ring the dentist is set for 9 AM tomorrow."
    assert (
        diary.say("No, p.m.") == "Your reminder to ring the dentist is now set for 9 PM tomorrow."
    )
    assert diary.say("Cancel that.").startswith(
        "I have cancelled your reminder to ring the dentist"
    )
    assert diary.say("Set a timer.") == "How long should the timer run?"
    assert diary.say("Fifty.") == "Your timer is set for 50 minutes."
    assert diary.say("No, I said fifteen minutes.") == "Your timer is now set for 15 minutes."
    assert diary.wait(86_400 * 2) == [(900, "Your 15 minute timer is done.")]


def test_an_errand_is_corrected_and_keeps_its_time(diary):
    diary.say("Remind me in ten minutes to call dad.")
    diary.wait(60)
    assert diary.say("No, to delete the photos.").startswith(
        "I have changed it. Your reminder to delete the photos is set for 9 minutes"
    )
    assert diary.wait(550) == [(540, "It's 3:10 PM. This is your reminder to delete the photos.")]


def test_each_correction_goes_on_from_those_before_it(diary):
    diary.say("Remind me tomorrow to call dad.")
    assert diary.say("No, to call mum.") == "At what time should it ring?"
    assert diary.say("At nine.") == "Your reminder to call mum is set for 9 AM tomorrow."
    assert diary.say("No, to ten.") == "Your reminder to call mum is now set for 10 AM tomorrow."
    assert diary.say("No, to call Bo at eight.").endswith("call Bo is now set for 8 AM tomorrow.")
    assert diary.say("And at eleven.").startswith("Your reminder to call Bo is set for 11")
    assert len(diary.stored) == 2


@pytest.mark.parametrize(
    "words",
    [
        "Sorry to bother you, what colour is this?",
        "Sorry about that.",
        "I meant to ask what colour this is.",
        "No, that is wrong.",
        "I said to stop recording.",
    ],
)
def test_other_words_after_a_reminder_are_no_new_errand(recognizer, words):
    assert recognizer.recognize(words, DialogueState(just_set="reminder")).kind != "reminder"


def test_a_word_of_a_request_may_be_a_name(diary):
    diary.say("Remind me at six to take my tablets.")
    assert "So I have cancelled nothing." in diary.say("Cancel the ring reminder.")
    diary.say("Remind me at seven to check the oven.")
    assert "cancelled your reminder to check the oven" in diary.say("Cancel the check reminder.")
    assert diary.say("Set a report timer for ten minutes.").startswith("Your report timer is set")
    assert diary.say("Cancel the running timer.") == "I have cancelled your report timer."


def test_a_request_that_fits_several_or_none_changes_nothing(diary):
    diary.say("Ten minutes for the pasta.")
    diary.say("Six minutes for the eggs.")
    diary.wait(70)
    assert diary.say("How long is left?") == (
        "Your eggs timer has 4 minutes and 50 seconds left. "
        "Your pasta timer has 8 minutes and 50 seconds left."
    )
    assert "could be your pasta timer and your eggs timer" in diary.say("Cancel the timer.")
    assert "So I have cancelled nothing." in diary.say("Cancel the rice timer.")
    assert diary.say("Cancel the pasta timer.") == "I have cancelled your pasta timer."
    assert "5 minutes and 50 seconds from now" in diary.say("Add a minute.")
    assert diary.wait(3600) == [(350, "Your eggs timer is done.")]
    assert diary.say("How long is left?") == "You have no timers."


def test_a_question_a_denial_or_half_a_request_cancels_nothing(diary):
    diary.say("Two minutes for the pasta.")
    diary.say("Set an alarm every day at eight.")
    before = dict(diary.stored)
    for words in (
        *("Did you cancel the timer?", "Don't cancel the timer.", "Don't set an alarm for seven."),
        *("Cancel all timers but the pasta.", "Cancel my alarm on weekends."),
        *("Remove two minutes from the timer.", "Take two minutes off the timer."),
        "Cancel the timer and set a timer for five minutes.",
        *("Cancel all timers and alarms.", "Shorten the timer by a minute.", "The pasta timer."),
        *("Cancel the past timer.", "Cancel my evening alarm."),
    ):
        diary.say(words)
        assert diary.stored == before, words


def test_a_clause_beside_an_errand_still_pauses_the_camera(meant):
    assert meant("Remind me at six to call Bo, and turn the camera off.").name == "pause"
    assert meant("Turn the camera off and remind me at six to call Bo.").name == "pause"
    assert meant("Don't forget to turn the camera off.").name == "pause"


def test_in_the_small_hours_tomorrow_is_the_coming_morning(recognizer):
    diary = Diary(recognizer, MONDAY + 9.5 * 3600)
    assert diary.say("Wake me at 7 tomorrow.").endswith("7 AM today.")
    assert diary.say("Set an alarm for 1.30 tonight.").endswith("1:30 AM today.")
    assert diary.say("Remind me tomorrow at 3 to pay.").endswith("3 PM today.")
    assert diary.say("Remind me tonight at 9 to pay.").endswith("9 PM today.")


@pytest.mark.parametrize("which", ["The 7 o'clock one.", "The one at 7.", "7 a.m."])
def test_the_wearer_can_say_which_one_was_meant(diary, which):
    diary.say("Wake me at 7.")
    diary.say("And at 8.")
    assert "could be" in diary.say("Cancel my alarm.")
    assert diary.say(which) == "I have cancelled your alarm for 7 AM tomorrow."
    assert diary.say("What alarms do I have?") == "Your alarm is set for 8 AM tomorrow."


def test_a_change_in_other_words_sets_no_second_one(diary):
    diary.say("Wake me at 7.")
    for words, clock in {
        "No, wake me at 8.": "8",
        "Delay my alarm by 10 minutes.": "8:10",
        "Wake me at 9 instead.": "9",
        "Change my alarm from 9 to 10.": "10",
        "Postpone my alarm until 11.": "11",
    }.items():
        assert diary.say(words) == f"Your alarm is now set for {clock} AM tomorrow."
    assert len(diary.stored) == 1


def test_one_that_is_moved_stays_in_its_half_of_the_day(diary):
    diary.say("Remind me tomorrow at 9 a.m. to call Bo.")
    diary.wait(100)
    assert diary.say("Move my reminder to 10.").endswith("10 AM tomorrow.")
    assert diary.say("Move my reminder to 1.").endswith("1 PM tomorrow.")


@given(st.integers(1, 6 * 86_400))
def test_a_length_is_read_back_from_its_own_words(seconds):
    times, rest = take_times(f"in {exact_length(seconds).replace(',', '')}")
    assert (times.length_s, rest) == (seconds, "")


@given(st.integers(0, 23), st.integers(0, 59), st.sampled_from(":. "), st.sampled_from(["", " "]))
def test_a_time_of_day_is_the_next_such_time(hour, minute, mark, space):
    half = f"{space}{'ap'[hour >= 12]}{space}m"
    times, rest = take_times(f"at {hour % 12 or 12}{mark}{minute:02}{half}")
    at = datetime.fromisoformat(schedule_of(times, NOW, None, True, True).at)
    assert (at.hour, at.minute, rest) == (hour, minute, "")
    assert 0 < at.replace(tzinfo=LONDON).timestamp() - MONDAY <= 86_400


WORDS = (
    "set a timer alarm remind me to at in on every for 0 5 12 24 31st 999999 1.5 half quarter past "
    "and an hour minutes day week Monday weekdays tonight tomorrow May noon p m change cancel add "
    "\u0130 \u017fix \u0663 night next the"
)


@given(st.lists(st.sampled_from(WORDS.split()), max_size=12))
def test_any_jumble_of_words_is_read_or_refused(words):
    read = read_request(shared_grammar(), " ".join(words))
    try:
        schedule = schedule_of(read.times, NOW, None, True, read.wakes)
    except UnclearTime:
        return
    assert schedule.after_s or datetime.fromisoformat(schedule.at) > NOW.replace(tzinfo=None)
