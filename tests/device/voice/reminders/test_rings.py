"""When timers, alarms and reminders ring, over restarts and changes of the clocks."""

from dataclasses import replace
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloud_bridge.intents.recognizer import IntentRecognizer
from saccade import wire
from tests.fakes.diary import Diary
from tests.support import LONDON

HOUR, DAY = 3600, 86_400
RECOGNIZER = IntentRecognizer(None)


@pytest.fixture
def diary():
    return Diary(RECOGNIZER)


def acknowledged(diary, seconds):
    """The wall-clock time of each ring, if every one is acknowledged within half an hour."""
    times = []
    for _ in range(seconds // 1800):
        began = diary.now.utc
        if rung := diary.wait(1800):
            times.append(f"{datetime.fromtimestamp(began + rung[0][0], LONDON):%a %H:%M %Z}")
            diary.say("Dismiss.")
    return times


def test_a_reminder_repeats_until_it_is_acknowledged(diary):
    diary.say("Remind me at six to take my tablets.")
    rung = diary.wait(4 * HOUR)
    assert [at - 3 * HOUR for at, _ in rung] == [0, 60, 120, 240, 540, 1140, 2040, 2940]
    assert rung[0][1] == "It's 6 PM. This is your reminder to take your tablets."
    assert rung[1][1] == "Your reminder to take your tablets was due at 6 PM."
    assert diary.say("Snooze for 20 minutes.") == "I'll ring again in 20 minutes."
    assert [at for at, _ in diary.wait(1200)] == [1200]
    assert diary.say("I've taken them.").endswith(
        "ring again for your reminder to take your tablets."
    )
    assert diary.wait(2 * DAY) == []


@pytest.mark.parametrize(
    ("start", "clock", "expected"),
    [
        ((3, 27), "8 a.m.", ["Sat 08:00 GMT", "Sun 08:00 BST", "Mon 08:00 BST"]),
        ((3, 27), "1:30 a.m.", ["Sat 01:30 GMT", "Sun 02:30 BST", "Mon 01:30 BST"]),
        ((10, 23), "1:30 a.m.", ["Sat 01:30 BST", "Sun 01:30 BST", "Mon 01:30 GMT"]),
    ],
)
def test_an_alarm_keeps_to_the_wall_clock_and_rings_once_a_day(start, clock, expected):
    diary = Diary(RECOGNIZER, datetime(2026, *start, 12, 10, tzinfo=LONDON).timestamp())
    diary.say(f"Set an alarm every day at {clock}")
    assert acknowledged(diary, 3 * DAY) == expected


def test_an_alarm_follows_the_glasses_to_another_zone_and_a_timer_ignores_the_clock(diary):
    diary.say("Set an alarm for 6 p.m.")
    diary.say("Set a timer for ten minutes.")
    diary.jump(0, clock_s=-HOUR)
    assert diary.wait(60) == []
    diary.reboot(off_s=60)
    diary.now = replace(diary.now, zone="Europe/Paris")
    assert [at for at, _ in diary.wait(3 * HOUR - 100)] == [480, 3 * HOUR - 120]


def test_what_was_missed_is_told_with_its_time_and_an_old_alarm_only_once(diary):
    diary.say("Ten minutes for the pasta.")
    diary.say("Every weekday at eight.")
    diary.reboot(off_s=3 * DAY)
    assert [words for _, words in diary.wait(HOUR)] == [
        "Your pasta timer ran out at 3:10 PM on Monday, March 30.",
        "Your alarm was due at 8 AM on Tuesday, March 31.",
    ]
    assert acknowledged(diary, 4 * DAY) == ["Fri 08:00 BST", "Mon 08:00 BST"]


def test_a_clock_that_was_once_far_ahead_does_not_silence_an_alarm(diary):
    diary.say("Every weekday at eight.")
    diary.jump(0, clock_s=400 * DAY)
    diary.wait(0)
    diary.jump(0, clock_s=-400 * DAY)
    assert acknowledged(diary, DAY) == ["Tue 08:00 BST"]


def test_stopping_a_ring_cancels_neither_its_repeats_nor_another_timer(diary):
    diary.say("Every weekday at eight.")
    diary.say("Set a timer for one minute.")
    diary.say("Set a timer for five minutes.")
    diary.wait(61)
    diary.say("Stop the timer.")
    assert len(diary.wait(17 * HOUR - 30)) == 2
    assert diary.say("Stop the alarm.") == "All right, I won't ring again for your alarm."
    assert diary.say("Stop the alarm.").startswith("Nothing is ringing.")
    assert diary.say("Stop the alarm.", late_s=30) == "Nothing is ringing."
    assert "skip your alarm once" in diary.say("Cancel the alarm for tomorrow.")
    assert "only the next time" in diary.say("Cancel the alarm for Friday.")
    assert acknowledged(diary, 3 * DAY) == ["Thu 08:00 BST", "Fri 08:00 BST"]


def test_a_request_that_waited_counts_from_when_it_was_spoken(diary):
    diary.jump(HOUR)
    assert diary.say("Ten minutes for the pasta.", late_s=240).endswith("6 minutes from now.")
    diary.say("Six minutes for the eggs.")
    assert "pasta" in diary.say("Cancel the timer.", late_s=200)
    assert diary.say("Set a timer for one minute.", late_s=150) == "That time has passed."
    assert [at for at, _ in diary.wait(HOUR)] == [0, 360]


def test_a_reply_to_a_ring_is_about_that_ring_alone(diary):
    diary.say("Remind me in one minute to take my tablets.")
    diary.say("Five minutes for the egg.")
    diary.wait(70)
    assert diary.say("I've done it.", late_s=30) == "Nothing is ringing."
    assert diary.say("Remind me again in two hours.") == "I'll ring again in 2 hours."
    diary.wait(300)
    assert diary.say("One more minute.") == "Your egg timer is set again for 1 minute."
    diary.wait(60)
    assert diary.say("Done.") == "All right."
    assert "tablets" in diary.wait(2 * HOUR)[0][1]


def test_to_cancel_what_has_just_rung_ends_only_that_ring(diary):
    diary.say("Remind me at nine to lock up.")
    diary.say("Remind me at four to take my tablets.")
    diary.say("Set an alarm every day at five p.m.")
    diary.wait(HOUR)
    assert diary.say("Remind me in ten minutes.") == "I'll ring again in 10 minutes."
    diary.wait(600)
    assert diary.say("Cancel that reminder.") == (
        "All right, I won't ring again for your reminder to take your tablets. "
        "Your reminder to lock up is set for 9 PM today."
    )
    assert len(diary.wait(HOUR - 600)) == 1
    assert diary.say("Cancel the alarm for today.").endswith("every day, starting tomorrow.")
    assert diary.wait(HOUR) == []


def test_a_correction_reaches_only_what_its_turn_set(diary):
    diary.say("Ten minutes for the pasta.")
    diary.say("Every weekday at eight.")
    diary.say("Set an alarm for 9 pm on Friday.")
    assert "I have changed nothing" in diary.say("Move my alarm to seven.")
    assert "I have cancelled nothing" in diary.say("Cancel that.")
    assert diary.say("Cancel the last timer.") == "I have cancelled your pasta timer."
    assert diary.say("Move my 9 pm alarm to 10 pm.").endswith("10 PM on Friday, April 3.")
    assert "can't move just one time" in diary.say("Move tomorrow's alarm to nine.")
    assert "skip your alarm once" in diary.say("Skip my weekday alarm.")
    assert diary.say("Move my weekday alarm to 7.").endswith(
        "weekday, starting Wednesday, April 1."
    )


def test_there_is_a_limit(diary, monkeypatch):
    monkeypatch.setattr(wire, "MAX_REMINDERS", 2)
    said = [diary.say("Set a timer for one hour.") for _ in range(3)]
    assert "have not set that" in said[2]
    assert len(diary.stored) == 2


@given(
    st.lists(
        st.tuples(st.sampled_from(["wait", "reboot", "step"]), st.integers(0, 900)), max_size=8
    )
)
def test_a_timer_rings_once_whatever_happens_meanwhile(events):
    diary, rung = Diary(RECOGNIZER), []
    diary.say("Ten minutes for the pasta.")
    for event, seconds in events:
        if event == "reboot":
            diary.reboot(seconds)
        elif event == "step":
            diary.jump(0, clock_s=seconds - 450)
        rung += diary.wait(seconds if event == "wait" else 0)
    assert len(rung + diary.wait(DAY)) == 1
